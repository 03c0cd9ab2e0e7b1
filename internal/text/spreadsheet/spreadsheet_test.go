package spreadsheet

import "testing"

func TestText(t *testing.T) {
	for cell, want := range map[string]string{
		"": "", "node001 HCA-1": "node001 HCA-1", "a=b": "a=b", "0x0008f104003f0001": "0x0008f104003f0001",
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-x": "'-x", "+x": "'+x", "\t=1": "'\t=1", "007": "'007", "1e5": "'1e5", "'a": "''a",
	} {
		if got := Text(cell); got != want {
			t.Errorf("Text(%q) = %q, want %q", cell, got, want)
		}
	}
}
