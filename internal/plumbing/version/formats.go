package version

// The name and the version of the format in which traces are written.
const (
	TraceFormat  = "roamcheck-trace"
	TraceVersion = 2
)

// ShardFormat is the name of the format in which shards are written.
const ShardFormat = "roamcheck-shard"
