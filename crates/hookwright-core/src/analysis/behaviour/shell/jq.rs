//! Follows a call of jq into its filter.

use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::has_holes;
use crate::analysis::behaviour::value::{Scope, Unit, Value};

#[derive(Default)]
struct JqCall<'a> {
    /// The letters of its options.
    flags: String,
    variables: Vec<(String, Value)>,
    filter: Option<&'a Value>,
    has_files: bool,
}

impl Reader<'_> {
    /// Returns its exit code.
    pub fn jq(&mut self, arguments: &[Value], place: &Place) -> Value {
        let call = self.parse_jq_call(arguments);
        let has = |flag: char| call.flags.contains(flag);
        let text = match (has('n'), call.has_files) {
            (true, _) => Value::Null,
            (false, true) => Value::Unknown,
            (false, false) => self.drain_stdin(place),
        };
        let input = match (has('R'), has('s')) {
            _ if has('n') => Value::Null,
            (true, _) => text.clone(),
            (false, true) => Value::derived_from([&text]),
            (false, false) => self.parse_json(&text),
        };
        let result = match call.filter.map(Value::usual) {
            None => input,
            Some(Value::Text(filter, written)) if !has_holes(filter) && !has('f') => {
                let unit = Unit::inline(
                    SourceLanguage::Jq,
                    filter.clone(),
                    written.as_ref().unwrap_or(place).clone(),
                );
                self.follow_filter(unit, input, &call)
            }
            Some(_) => Value::derived_from([&input]),
        };
        let output = result.map(|result| match result {
            Value::Text(..) if has('r') || has('j') => result.clone(),
            Value::Null => Value::text("null"),
            Value::Bool(holds) => Value::text(holds.to_string()),
            _ => self.to_json(result),
        });
        self.print(self.streams.stdout, &output, place);
        if has('e') || text.is_unknown() {
            Value::derived_from([&result])
        } else {
            Value::number(0).by_default()
        }
    }

    fn parse_jq_call<'a>(&mut self, arguments: &'a [Value]) -> JqCall<'a> {
        let mut call = JqCall::default();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match &*word.spelt() {
                option @ ("--arg" | "--argjson" | "--slurpfile" | "--rawfile") => {
                    let (Some(name), Some(value)) = (words.next(), words.next()) else {
                        break;
                    };
                    let value = match option {
                        "--arg" => value.map(|value| {
                            if let Value::Number(..) = value {
                                Value::text(value.spelt())
                            } else {
                                value.clone()
                            }
                        }),
                        "--argjson" => self.parse_json(value),
                        _ => Value::Unknown,
                    };
                    call.variables.push((format!("${}", name.spelt()), value));
                }
                "--indent" => _ = words.next(),
                "--null-input" => call.flags.push('n'),
                "--raw-output" => call.flags.push('r'),
                "--raw-input" => call.flags.push('R'),
                "--slurp" => call.flags.push('s'),
                "--exit-status" => call.flags.push('e'),
                "--version" | "--from-file" => call.flags.push_str("nf"),
                option if option.starts_with("--") => {}
                option if option.starts_with('-') => call.flags.push_str(option),
                _ if call.filter.is_none() => call.filter = Some(word),
                _ => call.has_files = true,
            }
        }
        // Unknown words may be options, and the filter among them.
        if arguments.iter().any(|word| matches!(word, Value::AnyWords)) {
            (call.filter, call.has_files) = (Some(&Value::Unknown), true);
        }
        call
    }

    fn follow_filter(&mut self, unit: Unit, input: Value, call: &JqCall) -> Value {
        let program = hookwright_syntax::jq::parse(&unit.text);
        if program.error.is_some() {
            return Value::derived_from([&input]);
        }
        let outer = std::mem::replace(&mut self.scope, Scope::top(unit));
        self.define(&".".into(), input);
        for (name, value) in &call.variables {
            self.define(&name.as_str().into(), value.clone());
        }
        let result = self.follow_all(&program.body);
        self.scope = outer;
        result
    }
}
