package opensmconf

// The options that name a file which has a counterpart here.
const (
	partitionsOption = "partition_config_file"
	rootsOption      = "root_guid_file"
	computeOption    = "cn_guid_file"
	namesOption      = "node_name_map_name"
	policyOption     = "qos_policy_file"
)
