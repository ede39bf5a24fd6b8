package flow

import (
	"go/types"
	"regexp"
	"strings"

	"github.com/roamcheck/roamcheck/internal/engine/canon"
	"github.com/roamcheck/roamcheck/internal/engine/determinism/source"
	"github.com/roamcheck/roamcheck/internal/plumbing/plain"
)

// A library is code that is described here and not read: the standard library,
// roamcheck itself, and protobuf, whose caches and reflection never show in its results.
// Unless a table says otherwise, a library's function changes nothing, calls the
// functions and methods that it is given, and returns what depends on all of that.

const roamcheck = "github.com/roamcheck/roamcheck"

var (
	enginePackages = plain.Pattern(`^` + regexp.QuoteMeta(roamcheck) +
		`(|/(spec|spec/step|checker|fuzz|fuzz/rapidcheck|results|report|cli|program)|/(traces|internal/(engine|program|plumbing|campaign))(/.*)?)$`)
	describedPackages = plain.Pattern(`^(google\.golang\.org/protobuf|github\.com/(golang|gogo)/protobuf|github\.com/anishathalye/porcupine|golang\.org/x/sys)(/|$)`)
	metricsPackages   = plain.Pattern(`^(github\.com/prometheus/client_golang|github\.com/(rcrowley|armon|hashicorp)/go-metrics|go\.opentelemetry\.io)(/|$)`)
)

// IsEngine reports whether a package is part of roamcheck itself, and no model.
func IsEngine(path string) bool {
	return enginePackages().MatchString(path) && !strings.HasSuffix(path, "_test")
}

// onlyRecords reports whether a package is one of the well-known ones for logs, metrics or traces.
func onlyRecords(path string) bool {
	return canon.IsLoggingPackage(path) || metricsPackages().MatchString(path)
}

func (a *analysis) isLibrary(object types.Object) bool {
	if v, ok := object.(*types.Var); ok && v.Kind() != types.PackageVar {
		return false
	}
	library, known := a.libraries[object]
	if known {
		return library
	}
	library = object.Pkg() == nil
	if !library {
		path := object.Pkg().Path()
		library = a.program.Standard(path) || describedPackages().MatchString(path) || onlyRecords(path) ||
			IsEngine(path) && !a.program.InTest(object)
	}
	a.libraries[object] = library
	return library
}

func pattern(alternatives ...string) func() *regexp.Regexp {
	return plain.Pattern(`^(` + strings.Join(alternatives, "|") + `)$`)
}

// The patterns below match names such as "time.Now" and "sync.Map.Range".

// sources lists what reads the world outside the model. Some libraries link to the runtime's own clock and generator.
var sources = []struct {
	kind  Kind
	names func() *regexp.Regexp
}{
	{Clock, pattern(`time\.(Now|Since|Until|After|AfterFunc|Tick|NewTimer|NewTicker)`, `context\.With(Timeout|Deadline).*`, `.*/timestamppb\.Now`,
		`.*\.(runtime_?)?[nN]anotime`)},
	{Random, pattern(`math/rand(/v2)?\.(ExpFloat64|Float\d+|Int\w*|N|NormFloat64|Perm|Read|Shuffle|Uint\w*)`, `crypto/rand\.\w+`,
		`hash/maphash\.MakeSeed`, `uuid\.New\w*`, `.*\.(runtime_?)?([fF]ast|[cC]heap)rand\w*`)},
	{Outside, pattern(`os\.(Getenv|LookupEnv|Environ|ExpandEnv|Getpid|Getppid|Hostname|Getwd|Open|ReadFile|ReadDir|Stat|Lstat|Stdin|CreateTemp|MkdirTemp)`,
		`os\.File\.Read\w*`, `os/exec\.Cmd\.\w+`, `fmt\.Scan\w*`, `syscall\.Get\w+`, `net\.(Dial|Listen|Lookup)\w*`,
		`net/http\.(Client\.)?(Do|Get|Head|Post\w*)`, `runtime\.(NumGoroutine|ReadMemStats|Stack)`)},
	{Goroutine, pattern(`sync\.WaitGroup\.Go`, `context\.AfterFunc`, `runtime\.(SetFinalizer|AddCleanup)`)},
}

var (
	// unordered lists what goes through a map in the runtime's order.
	unordered = pattern(`maps\.(All|Keys|Values|DeleteFunc|EqualFunc)`, `sync\.Map\.Range`, `reflect\.Value\.(MapRange|MapKeys|Seq2?)`, `reflect\.Select`,
		`google.golang.org/protobuf/reflect/protoreflect\.(Map|Message)\.Range`)
	// silent lists what has no effect that a run can see, as is also true of the packages that only record.
	silent = pattern(`fmt\.Print\w*`, `testing\..*`,
		`sync\.Pool\.Put`, `os\.File\.(Write\w*|Sync)`)
	// changesReceiver lists the methods that change what they are called on, if that is a pointer or an interface.
	changesReceiver = pattern(`.*\.\w+\.(Add|And|Or|Set|Store|Swap|CompareAnd|Delete|Clear|LoadOr|LoadAnd|Push|Pop|Remove|Insert|Move|Init|Link|Unlink|`+
		`Write|Read|Unread|Reset|Truncate|Next|Scan|Encode|Decode|Unmarshal|Flush|Stop|Seed)\w*`, `math/rand(/v2)?\.\w+\.\w+`,
		`math/big\.\w+\.(Sub|Mul|Div|Mod|Quo|Rem|Neg|Abs|Exp|Lsh|Rsh|Xor|Not|Sqrt|GCD)\w*`)
	// changesNothing lists the exceptions to that.
	changesNothing = pattern(`encoding/(base\d+|binary)\..*`, `regexp\..*`, `container/\w+\.(Element|Ring)\.Next`, `sync\.WaitGroup\..*`, `strings\.Replacer\..*`,
		regexp.QuoteMeta(roamcheck)+`.*`, `google.golang.org/protobuf/.*`)
	// changesArgument lists the functions that change their argument with each index, not counting a receiver.
	changesArgument = []func() *regexp.Regexp{
		pattern(`sort\.(Sort|Stable|Slice|SliceStable|Ints|Strings|Float64s)`, `slices\.(Sort|SortFunc|SortStableFunc|Reverse|Delete\w*|Compact\w*)`,
			`maps\.(Copy|Insert|DeleteFunc)`, `container/heap\.\w+`, `sync/atomic\.(Add|And|Or|Store|Swap|CompareAnd)\w+`, `fmt\.Fprint\w*`,
			`io\.(WriteString|Copy\w*)`, `encoding/binary\.(\w+\.)?(Put\w+|Write|Encode)`, `encoding/hex\.(En|De)code`, `.*\.(Read|Decode)`, `.*/proto\.(Merge|Reset)`),
		pattern(`[^.]*(\.\w+/[^.]*)?\.Unmarshal`, `io\.Read(Full|AtLeast)`, `errors\.As`, `fmt\.[SF]scan(ln)?`),
		pattern(`encoding/binary\.(Read|Decode)`, `fmt\.[SF]scanf`),
	}
	// decodes lists what fills in a value, however deep.
	decodes = pattern(`.*(Unmarshal|Decode)\w*`, `.*Merge`)
	// wraps lists what returns something through which its arguments can be changed.
	wraps = pattern(`.*\.(NewEncoder|NewWriter\w*|MultiWriter)`, `.*\.Load\w*`)
	// infallible lists what returns an error that does not depend on the data.
	infallible = pattern(`.*\.(Fprint\w*|Write\w*|Encode|Marshal\w*|Flush|Close)`, `(crypto|math)/rand.*`)
	// synchronized lists what may change memory from several goroutines at once.
	synchronized = pattern(`(sync|sync/atomic|expvar)\..*`)
	// sorts lists what returns its input in an order that does not depend on the order that it had.
	sorts = pattern(`slices\.(Sort|Sorted|Min|Max)`, `sort\.(Ints|Strings|Float64s)`)
)

// A library looks for these methods on a value of any type, and on what its exported fields hold.
var (
	encodingHooks = []string{
		"String", "GoString", "Error", "Format", "LogValue", "Is", "As", "Unwrap", "IsZero",
		"MarshalJSON", "MarshalText", "MarshalBinary", "MarshalXML", "AppendText", "AppendBinary", "GobEncode",
	}
	decodingHooks = []string{"UnmarshalJSON", "UnmarshalText", "UnmarshalBinary", "UnmarshalXML", "GobDecode"}
)

// A behaviour is what the tables say of one function.
type behaviour struct {
	name                            string
	source                          Kind // or 0
	unordered, silent, synchronized bool
	wraps, infallible, decodes      bool
	changes                         []int // the indexes of the arguments that it changes, with a receiver as the first
}

// hooks returns the methods that the function may call on a value of any type.
func (b *behaviour) hooks() []string {
	if b.decodes {
		return decodingHooks
	}
	return encodingHooks
}

func (a *analysis) behaviourOf(f *types.Func) *behaviour {
	if known := a.behaviours[f]; known != nil {
		return known
	}
	name := qualifiedName(f)
	b := &behaviour{
		name:         name,
		source:       sourceKind(name),
		unordered:    unordered().MatchString(name),
		silent:       silent().MatchString(name) || f.Pkg() != nil && onlyRecords(f.Pkg().Path()),
		synchronized: synchronized().MatchString(name),
		wraps:        wraps().MatchString(name),
		infallible:   infallible().MatchString(name),
		decodes:      decodes().MatchString(name),
	}
	first := 0
	if receiver := f.Signature().Recv(); receiver != nil {
		first = 1
		_, pointer := receiver.Type().(*types.Pointer)
		if (pointer || types.IsInterface(receiver.Type())) && changesReceiver().MatchString(name) && !changesNothing().MatchString(name) {
			b.changes = append(b.changes, 0)
		}
	}
	for i, changers := range changesArgument {
		if changers().MatchString(name) {
			b.changes = append(b.changes, first+i)
		}
	}
	a.behaviours[f] = b
	return b
}

func qualifiedName(object types.Object) string {
	name := object.Name()
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		name = source.TypeName(f.Signature().Recv().Type()) + "." + name
	}
	if object.Pkg() == nil {
		return "builtin." + name
	}
	return object.Pkg().Path() + "." + name
}

func sourceKind(name string) Kind {
	for _, s := range sources {
		if s.names().MatchString(name) {
			return s.kind
		}
	}
	return 0
}
