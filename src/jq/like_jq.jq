# Definitions that make jaq answer as jq does, and those that it lacks.

def _jaq_tojson: tojson;
def tojson: _plain_numbers | _jaq_tojson;
def tostring: if isstring then . else tojson end;
def @json: tojson;
def @text: tostring;

def _jaq_ltrimstr($s): ltrimstr($s);
def _jaq_rtrimstr($s): rtrimstr($s);
def ltrimstr($s): if isstring and ($s | isstring) then _jaq_ltrimstr($s) end;
def rtrimstr($s): if isstring and ($s | isstring) then _jaq_rtrimstr($s) end;

def _jaq_join($s): join($s);
def join($s): [.[] | if . == null then "" elif isarray or isobject then error("cannot join \(type)s") else tostring end]
  | _jaq_join($s);

def _cells(quote): map(if . == null then "" elif isstring then quote end);
def @csv: _cells("\"" + (split("\"") | join("\"\"")) + "\"") | join(",");
def @tsv: _cells(reduce (["\\", "\\\\"], ["\t", "\\t"], ["\n", "\\n"], ["\r", "\\r"]) as [$raw, $escaped]
  (.; split($raw) | join($escaped))) | join("\t");

def from_entries: reduce .[] as $entry ({}; . + ($entry
  | {(.key // .k // .name // .Name // .Key // .K | tostring): (if has("value") then .value else .v // .Value end)}));
def with_entries(f): to_entries | map(f) | from_entries;

def setpath($path; $value):
  if $path == [] then $value
  else $path[0] as $step
    | (. // if $step | isnumber then [] else {} end)
    | if isarray and ($step | isnumber) then . + [range(length; $step + 1) | null] end
    | .[$step] |= setpath($path[1:]; $value)
  end;

# jaq's own moves an object's last key into the gap, and fails on a path through null.
def _without($path):
  if . == null or $path == [] then null
  elif $path | length > 1 then if .[$path[0]] != null then .[$path[0]] |= _without($path[1:]) end
  elif isobject then with_entries(select(.key != $path[0]))
  elif ($path[0] | isnumber) and $path[0] >= length then .
  else .[$path[0]] |= empty
  end;
def delpaths($paths): reduce ($paths | unique | reverse[]) as $path (.; _without($path));
def del(f): delpaths([path(f)]);

def pick(f): . as $whole | reduce path(f) as $path (null; setpath($path; $whole | getpath($path)));

# What rewrite.rs turns operators into.
def _reach(f): reduce (path(f)? | select(all(isstring or isnumber))) as $path
  (.; if getpath($path) == null then setpath($path; null) end);
def _divide(left; right): right as $divisor | left
  | if $divisor == 0 and isnumber then error("\(.) cannot be divided by zero") else . / $divisor end
  | if isnumber then _plain_numbers end;
def _unless_null(f): if . != null then f end;

# jaq's regular expressions have no look-around and no back-references, which guards use. JavaScript's do.
def _jaq_test($pattern; $flags): test($pattern; $flags);
def test($pattern; $flags): . as $text
  | try _jaq_test($pattern; $flags // "")
    catch (. as $error | $text
      | if isstring and ($pattern | isstring) then _looks_around($pattern; $flags // "") else null end
      | if . == null then $error | error end);
def test($pattern): test($pattern; null);

def trimstr($s): ltrimstr($s) | rtrimstr($s);
def leaf_paths: paths(scalars);
def IN(source): . as $x | any(source; . == $x);
def IN(source; other): any(source == other; .);
def INDEX(source; key): reduce source as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);

def stderr: _to_stderr, .;
def debug: (["DEBUG:", .] | tojson + "\n" | _to_stderr), .;
def debug(message): (message | debug | empty), .;
def halt_error($code): (if isstring then . else tojson + "\n" end | _to_stderr), halt($code);
def halt_error: halt_error(5);
