# The built-ins that are written in jq. Each starts a line with `def`, and calls only those above it.

def empty: _empty;
def error(message): message | error;
def not: if . then false else true end;
def select(f): if f then . else empty end;
def map(f): [.[] | f];
def map_values(f): .[] |= f;
def halt_error: halt_error(5);
def debug(message): (message | debug | empty), .;

def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(type == "array" or type == "object");
def scalars: select(type != "array" and type != "object");
def isfinite: type == "number" and (isinfinite | not);
def finites: select(isfinite);
def normals: select(isnormal);
def abs: if . < 0 then -. else . end;

# Streams
def recurse(f): def descend: ., (f | descend); descend;
def recurse(f; keep): recurse(f | select(keep));
def recurse: ..;
def repeat(f): def again: f, again; again;
def while(keep; next): def step: if keep then ., (next | step) else empty end; step;
def until(done; next): def step: if done then . else next | step end; step;
def range($from; $to): if ($from | type) == "number" and ($to | type) == "number"
  then _range($from; $to; 1) else error("Range bounds must be numeric") end;
def range($to): range(0; $to);
def range($from; $to; $by): if $by == 0 then empty else _range($from; $to; $by) end;
def first(f): label $found | f | ., break $found;
def last(f): _last(f);
def limit($count; f): if $count < 0 then f else _limit($count; f) end;
def skip($count; f): if $count < 0 then error("skip doesn't support negative count") else _skip($count | floor; f) end;
def nth($at; f): if $at < 0 then error("nth doesn't support negative indices") else first(_skip($at; f)) end;
def first: .[0];
def last: .[-1];
def nth($at): .[$at];
def isempty(f): first((f | false), true);
def any(f; holds): isempty(f | select(holds)) | not;
def all(f; holds): isempty(f | select(holds | not));
def any(holds): any(.[]; holds);
def all(holds): all(.[]; holds);
def any: any(.);
def all: all(.);
def IN(f): any(f == .; .);
def IN(source; f): any(source == f; .);

# Paths
def setpath(at; value): value as $value | _setpath(at; $value);
def del(f): delpaths([path(f)]);
def paths: path(..) | select(length > 0);
def paths(holds): path(.. | select(holds)) | select(length > 0);
def leaf_paths: paths(scalars);
def pick(f): . as $whole | reduce path(f) as $at (null; setpath($at; $whole | getpath($at)));
def walk(f): def visit: if type == "array" then map(visit) elif type == "object" then map_values(visit) end | f; visit;
def tostream: def events($at): [path(.[]?)[0]] as $keys
    | if $keys == [] then [$at, .] else ($keys[] as $key | .[$key] | events($at + [$key])), [$at + $keys[-1:]] end;
  events([]);
def fromstream(f): foreach f as $event ({};
  if .done then {} end
    | if ($event | length) == 2 then .done = ($event[0] | length) == 0 | setpath(["value"] + $event[0]; $event[1])
      else .done = ($event[0] | length) == 1 end;
  select(.done).value);
def truncate_stream(f): . as $depth | null | f | select((.[0] | length) > $depth) | .[0] |= .[$depth:];

# Arrays and objects
def add(f): [f] | add;
def in(f): . as $key | f | has($key);
def inside(f): . as $part | f | contains($part);
def sort_by(f): _sort_by(map([f]));
def group_by(f): _group_by(map([f]));
def min_by(f): _min_by(map([f]));
def max_by(f): _max_by(map([f]));
def min: _min_by(.);
def max: _max_by(.);
def unique_by(f): [group_by(f)[][0]];
def unique: unique_by(.);
def reverse: [.[length - 1 - range(length)]];
def flatten($depth): def leaves($left): .[] | if type == "array" and $left != 0 then leaves($left - 1) end;
  if $depth < 0 then error("flatten depth must not be negative") else [leaves($depth)] end;
def flatten: flatten(infinite);
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def combinations: if length == 0 then [] else .[0][] as $head | [$head] + (.[1:] | combinations) end;
def combinations(count): . as $choices | [range(count) | $choices] | combinations;
def to_entries: [keys_unsorted[] as $key | {$key, value: .[$key]}];
def from_entries: map({(.key // .Key // .name // .Name): (if has("value") then .value else .Value end)}) | add // {};
def with_entries(f): to_entries | map(f) | from_entries;
def indices($part): if type == "string" and ($part | type) == "string" then _offsets($part)
  elif type == "array" and ($part | type) != "array" then .[[$part]] else .[$part] end;
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1:][0];
def INDEX(rows; key): [rows | . as $row | {(key | tostring): $row}] | add // {};
def INDEX(key): INDEX(.[]; key);
def JOIN($table; key): map([., $table[key]]);
def JOIN($table; rows; key): rows | [., $table[key]];
def JOIN($table; rows; key; f): JOIN($table; rows; key) | f;

# Text
def trimstr($end): ltrimstr($end) | rtrimstr($end);
def trim: ltrim | rtrim;
def _pattern_and_flags: if type == "string" then [.] elif type == "array" and length > 0 then .
  else error(type + " not a string or array") end;
def test(pattern; flags): flags as $flags | _test(pattern; $flags);
def match(pattern; flags): flags as $flags | _match(pattern; $flags)[];
def _named_groups: [.captures[] | select(.name) | {(.name): .string}] | add // {};
def capture(pattern; flags): match(pattern; flags) | _named_groups;
def test(f): (f | _pattern_and_flags) as [$pattern, $flags] | test($pattern; $flags);
def match(f): (f | _pattern_and_flags) as [$pattern, $flags] | match($pattern; $flags);
def capture(f): match(f) | _named_groups;
def scan($pattern; $flags): match($pattern; "g" + $flags)
  | if .captures == [] then .string else [.captures[].string] end;
def scan($pattern): scan($pattern; null);
def split($pattern; flags): _between([match($pattern; "g" + flags)]);
def splits($pattern; flags): split($pattern; flags)[];
def splits($pattern): splits($pattern; null);
def sub($pattern; replacement; $flags): [match($pattern; $flags)] as $matches
  | _replace($matches; $matches | map([_named_groups | replacement]))[];
def sub($pattern; replacement): sub($pattern; replacement; "");
def gsub($pattern; replacement; flags): sub($pattern; replacement; flags + "g");
def gsub($pattern; replacement): sub($pattern; replacement; "g");

# Numbers and dates
def pow(base; exponent): exponent as $exponent | _pow(base; $exponent);
def atan2(y; x): x as $x | _atan2(y; $x);
def fmin(a; b): b as $b | _fmin(a; $b);
def fmax(a; b): b as $b | _fmax(a; $b);
def fmod(a; b): b as $b | _fmod(a; $b);
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def todate: todateiso8601;
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def fromdate: fromdateiso8601;
