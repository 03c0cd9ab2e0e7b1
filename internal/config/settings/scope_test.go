package settings

import (
	"testing"

	"isrsh/internal/config"
)

func TestEverySettingIsTheFabricsOrOurOwn(t *testing.T) {
	for _, d := range config.Declared() {
		if d.Scope != config.Own && d.Scope != config.Fabric {
			t.Errorf("%s states no scope", d.Key)
		}
	}
}
