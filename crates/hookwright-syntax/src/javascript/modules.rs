//! Translates a file's top level, with its imports and exports.

use oxc_ast::ast::{self, Declaration, ImportDeclarationSpecifier as Specifier, Statement};

use super::translator::Translator;
use crate::code::{Import, Kind, Node};
use crate::document::Span;

/// A file's statements, in the order in which they take effect.
#[derive(Default)]
struct TopLevel {
    imports: Vec<Node>,
    functions: Vec<Node>,
    rest: Vec<Node>,
    exports: Vec<Node>,
}

/// `exports.NAME = value`
fn export(name: &str, value: Node) -> Node {
    let span = value.span.clone();
    let target = Kind::member(Kind::Builtin("exports").at(&span), name, &span).at(&span);
    Kind::assign(target, value).at(&span)
}

impl Translator {
    pub fn top_level(&mut self, statements: &[Statement]) -> Vec<Node> {
        let mut top = TopLevel::default();
        for statement in statements {
            if self.is_full() {
                break;
            }
            let span = self.span(statement);
            if statement.is_module_declaration() && !statement.is_typescript_syntax() {
                self.module_syntax
                    .get_or_insert(span.start..span.start + "import".len());
            }
            self.add_statement(statement, &span, &mut top);
        }
        [top.imports, top.functions, top.rest, top.exports]
            .into_iter()
            .flatten()
            .collect()
    }

    fn add_statement(&mut self, statement: &Statement, span: &Span, top: &mut TopLevel) {
        match statement {
            Statement::ImportDeclaration(import) if import.import_kind.is_value() => {
                top.imports.extend(self.import(import, span))
            }
            Statement::ExportDeclaration(exported) => {
                self.add_declaration(&exported.declaration, span, top)
            }
            Statement::ExportNamedDeclaration(exported) if exported.export_kind.is_value() => {
                for specifier in &exported.specifiers {
                    top.exports.push(export(
                        &specifier.exported.name(),
                        Kind::name(&specifier.local.name()).at(span),
                    ));
                }
            }
            Statement::ExportFromDeclaration(exported) if exported.export_kind.is_value() => {
                for specifier in exported
                    .specifiers
                    .iter()
                    .filter(|specifier| specifier.export_kind.is_value())
                {
                    let value =
                        Kind::member(self.module(&exported.source), &specifier.local.name(), span);
                    top.imports
                        .push(export(&specifier.exported.name(), value.at(span)));
                }
            }
            Statement::ExportAllDeclaration(exported) if exported.export_kind.is_value() => {
                let module = self.module(&exported.source);
                top.imports.push(match &exported.exported {
                    Some(name) => export(&name.name(), module),
                    None => Kind::call(
                        Kind::Builtin("Object.assign").at(span),
                        [Kind::Builtin("exports").at(span), module],
                    )
                    .at(span),
                });
            }
            Statement::ExportDefaultDeclaration(exported) => {
                self.add_default_export(&exported.declaration, span, top)
            }
            Statement::FunctionDeclaration(_) => top.functions.push(self.statement(statement)),
            _ => top.rest.push(self.statement(statement)),
        }
    }

    fn module(&self, source: &ast::StringLiteral) -> Node {
        let import = Import {
            module: source.value.as_str().into(),
            member: None,
        };
        Kind::Import(Box::new(import)).at(&self.span(source))
    }

    fn import(&self, import: &ast::ImportDeclaration, span: &Span) -> Vec<Node> {
        let Some(specifiers) = &import.specifiers else {
            return vec![self.module(&import.source)];
        };
        let mut declarations = Vec::new();
        for specifier in specifiers {
            let local = specifier.local();
            let module = self.module(&import.source);
            let value = match specifier {
                Specifier::ImportSpecifier(named) if named.import_kind.is_type() => continue,
                Specifier::ImportSpecifier(named) if self.is_only_a_type(&named.local.name) => {
                    continue;
                }
                Specifier::ImportSpecifier(named) => {
                    Kind::member(module, &named.imported.name(), span).at(span)
                }
                Specifier::ImportDefaultSpecifier(_) => {
                    Kind::member(module, "default", span).at(span)
                }
                Specifier::ImportNamespaceSpecifier(_) => module,
            };
            declarations.push(Kind::declare(Kind::name(&local.name).at(span), value).at(span));
        }
        declarations
    }

    /// TypeScript drops an import that only types use. Such a name is never called, and has no member.
    fn is_only_a_type(&self, name: &str) -> bool {
        let text = self.whole_text();
        let is_used_as_value =
            |(start, _): (usize, _)| text[start + name.len()..].starts_with(['(', '.']);
        self.is_typescript()
            && name.starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase)
            && !self.is_bundle
            && !text.match_indices(name).any(is_used_as_value)
    }

    fn add_declaration(&mut self, declaration: &Declaration, span: &Span, top: &mut TopLevel) {
        let names: Vec<_> = match declaration {
            Declaration::VariableDeclaration(variables) => {
                let variables = variables.declarations.iter();
                variables
                    .flat_map(|variable| variable.id.get_binding_identifiers())
                    .collect()
            }
            _ => declaration.id().into_iter().collect(),
        };
        top.exports.extend(
            names
                .iter()
                .map(|name| export(&name.name, Kind::name(&name.name).at(span))),
        );
        let node = self.declaration(declaration, span).at(span);
        if matches!(declaration, Declaration::FunctionDeclaration(_)) {
            top.functions.push(node);
        } else {
            top.rest.push(node);
        }
    }

    fn add_default_export(
        &mut self,
        exported: &ast::ExportDefaultDeclarationKind,
        span: &Span,
        top: &mut TopLevel,
    ) {
        use ast::ExportDefaultDeclarationKind as Exported;
        let (name, value, list) = match exported {
            Exported::FunctionDeclaration(function) => {
                (&function.id, self.function(function), &mut top.functions)
            }
            Exported::ClassDeclaration(class) => (&class.id, self.class(class), &mut top.rest),
            Exported::TSInterfaceDeclaration(_) => return,
            value => (
                &None,
                self.expression(value.to_expression()).kind,
                &mut top.rest,
            ),
        };
        let name = Kind::name(name.as_ref().map_or("default", |name| &name.name)).at(span);
        list.push(Kind::declare(name.clone(), value.at(span)).at(span));
        top.exports.push(export("default", name));
    }
}
