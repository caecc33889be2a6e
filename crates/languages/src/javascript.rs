//! Lowers JavaScript and TypeScript to the shared expression form.

use std::rc::Rc;

use tree_sitter::Node;

use crate::Script;
use crate::evaluate::{self, Dialect};
use crate::pieces::unescape;
use crate::syntax::{self, Expr, Function, Lowering, children};

pub fn read(source: &str, grammar: &tree_sitter::Language, launch: &crate::Launch) -> Script {
    let (program, incomplete) = Lowering::run(source, grammar, lower);
    evaluate::run(&program, Dialect::JavaScript, incomplete, launch)
}

fn lower(tree: &Lowering, node: Node) -> Expr {
    let field = |name| tree.field(node, name);
    match node.kind() {
        "identifier" | "this" | "import" | "meta_property" => Expr::Name(tree.text(node).to_owned()),
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            Expr::Name(tree.text(node).to_owned())
        }
        "number" | "true" | "false" | "property_identifier" => Expr::Literal(tree.text(node).to_owned()),
        "null" | "undefined" | "interface_declaration" | "type_alias_declaration" | "type_annotation" => Expr::Nothing,
        "string" | "template_string" => syntax::string(tree.all(node)),
        "string_fragment" | "escape_sequence" => Expr::Literal(unescape(tree.text(node))),
        "array" | "array_pattern" => Expr::List(elements(tree, node)),
        "object" | "object_pattern" => Expr::Map(children(node).into_iter().map(|item| entry(tree, item)).collect()),
        "spread_element" | "rest_pattern" => Expr::Spread(tree.first(node).into()),
        "parenthesized_expression" | "await_expression" | "template_substitution" | "computed_property_name" => {
            tree.first(node)
        }
        "as_expression" | "satisfies_expression" | "non_null_expression" | "else_clause" => tree.first(node),
        "sequence_expression" => Expr::Either(tree.all(node)),
        "member_expression" => field("object").member(tree.field_text(node, "property")),
        "subscript_expression" => Expr::Index(field("object").into(), field("index").into()),
        "call_expression" => call(tree, node, field("function")),
        "new_expression" => call(tree, node, field("constructor")),
        "binary_expression" => Expr::binary(tree.field_text(node, "operator"), field("left"), field("right")),
        "unary_expression" if tree.field_text(node, "operator") == "!" => Expr::Not(field("argument").into()),
        "update_expression" => Expr::assign(Expr::Name(tree.field_text(node, "argument").into()), counter(), false),
        "ternary_expression" | "if_statement" => {
            Expr::when(field("condition"), field("consequence"), field("alternative"))
        }
        "variable_declarator" => declarator(tree, node),
        "assignment_expression" => Expr::assign(field("left"), field("right"), false),
        "augmented_assignment_expression" => tree.update(node),
        "assignment_pattern" | "object_assignment_pattern" => {
            Expr::Defaulted(field("left").into(), field("right").into())
        }
        "required_parameter" | "optional_parameter" => match field("value") {
            Expr::Nothing => field("pattern"),
            default => Expr::Defaulted(field("pattern").into(), default.into()),
        },
        "for_in_statement" => {
            let over = match tree.field_text(node, "operator") {
                "in" => Expr::Block(vec![field("right")]),
                _ => field("right"),
            };
            Expr::For { target: field("left").into(), over: over.into(), body: field("body").into() }
        }
        "catch_clause" | "switch_case" | "switch_default" | "while_statement" => Expr::Block(tree.all(node)).maybe(),
        "return_statement" => Expr::Return(tree.first(node).into()),
        "continue_statement" => Expr::Continue,
        "arrow_function" | "function_expression" | "generator_function" => function(tree, node, true),
        "function_declaration" | "generator_function_declaration" => {
            Expr::assign(field("name"), function(tree, node, false), true)
        }
        "class" => class(tree, node),
        "class_declaration" => Expr::assign(Expr::Name(tree.field_text(node, "name").into()), class(tree, node), true),
        "import_statement" => import(tree, node),
        "program" | "statement_block" => hoisted(tree, node),
        _ => Expr::Block(tree.all(node)),
    }
}

fn counter() -> Expr {
    Expr::Computed(Vec::new())
}

/// Functions and imports can be used above the line that declares them.
fn hoisted(tree: &Lowering, node: Node) -> Expr {
    let mut statements = children(node);
    statements.sort_by_key(|statement| {
        let kind = statement.child_by_field_name("declaration").unwrap_or(*statement).kind();
        !matches!(kind, "function_declaration" | "generator_function_declaration" | "import_statement")
    });
    Expr::Block(statements.into_iter().map(|statement| tree.lower(statement)).collect())
}

/// The items of an array, with a placeholder for each hole in `[, , third]`.
fn elements(tree: &Lowering, node: Node) -> Vec<Expr> {
    let mut items = Vec::new();
    let mut filled = false;
    for child in node.children(&mut node.walk()).filter(|child| !child.is_extra()) {
        if child.is_named() {
            items.push(tree.lower(child));
        } else if child.kind() == "," && !filled {
            items.push(Expr::Nothing);
        }
        filled = child.is_named();
    }
    items
}

fn entry(tree: &Lowering, node: Node) -> (String, Expr) {
    match node.kind() {
        "pair" | "pair_pattern" => tree.pair(tree.field(node, "key"), tree.field(node, "value")),
        "method_definition" => (tree.field_text(node, "name").to_owned(), function(tree, node, true)),
        "object_assignment_pattern" => (tree.field_text(node, "left").to_owned(), tree.lower(node)),
        "spread_element" | "rest_pattern" => (String::new(), tree.lower(node)),
        _ => (tree.text(node).to_owned(), tree.lower(node)),
    }
}

fn call(tree: &Lowering, node: Node, callee: Expr) -> Expr {
    let mut args = match node.child_by_field_name("arguments") {
        Some(template) if template.kind() == "template_string" => vec![tree.lower(template)],
        list => list.map(|list| tree.all(list)).unwrap_or_default(),
    };
    if matches!(&callee, Expr::Name(name) if name == "require" || name == "import") && !args.is_empty() {
        return Expr::Module(args.remove(0).into(), node.byte_range());
    }
    Expr::Call { callee: callee.into(), args, span: node.byte_range() }
}

fn declarator(tree: &Lowering, node: Node) -> Expr {
    let value = match node.child_by_field_name("value") {
        Some(value) if matches!(value.kind(), "arrow_function" | "function_expression") => function(tree, value, false),
        _ => tree.field(node, "value"),
    };
    Expr::assign(tree.field(node, "name"), value, true)
}

fn function(tree: &Lowering, node: Node, called_from_outside: bool) -> Expr {
    let parameters = match node.child_by_field_name("parameters") {
        Some(list) => tree.all(list),
        None => vec![tree.field(node, "parameter")],
    };
    let body = match tree.field(node, "body") {
        block @ Expr::Block(_) => block,
        value => Expr::Return(value.into()),
    };
    Expr::Function(Rc::new(Function { parameters, body, called_from_outside }))
}

fn class(tree: &Lowering, node: Node) -> Expr {
    let inherits = children(node).iter().any(|child| child.kind() == "class_heritage");
    let member = |member: Node| {
        let name = member.child_by_field_name("name").or_else(|| member.child_by_field_name("property"));
        let value = match member.kind() {
            "method_definition" => function(tree, member, inherits),
            "class_static_block" => tree.lower(member),
            _ => tree.field(member, "value"),
        };
        (name.map_or("", |name| tree.text(name)).to_owned(), value)
    };
    Expr::Class(node.child_by_field_name("body").map(children).unwrap_or_default().into_iter().map(member).collect())
}

fn import(tree: &Lowering, node: Node) -> Expr {
    let module = Expr::Module(tree.field(node, "source").into(), node.byte_range());
    let clauses = children(node).into_iter().filter(|child| child.kind() == "import_clause");
    let specifier = |item: Node| {
        let local = item.child_by_field_name("alias").map_or_else(|| tree.field(item, "name"), |name| tree.lower(name));
        (tree.field_text(item, "name").to_owned(), local)
    };
    let bound = clauses.flat_map(children).fold(module, |module, binding| {
        let target = match binding.kind() {
            "named_imports" => Expr::Map(children(binding).into_iter().map(specifier).collect()),
            "namespace_import" => tree.first(binding),
            _ => tree.lower(binding),
        };
        Expr::assign(target, module, true)
    });
    Expr::Block(vec![bound])
}
