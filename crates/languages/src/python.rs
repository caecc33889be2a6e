//! Lowers Python to the shared expression form.

use std::rc::Rc;

use tree_sitter::Node;

use crate::Script;
use crate::evaluate::{self, Dialect};
use crate::pieces::unescape;
use crate::syntax::{self, Expr, Function, Lowering, children};

/// A slice this short of a secret shows which key it is, and not the key.
const MAX_PREVIEW: usize = 12;

pub fn read(source: &str, launch: &crate::Launch) -> Script {
    let (program, incomplete) = Lowering::run(source, &tree_sitter_python::LANGUAGE.into(), lower);
    evaluate::run(&program, Dialect::Python, incomplete, launch)
}

fn lower(tree: &Lowering, node: Node) -> Expr {
    let field = |name| tree.field(node, name);
    match node.kind() {
        "identifier" => Expr::Name(tree.text(node).to_owned()),
        "integer" | "float" => Expr::Literal(tree.text(node).to_owned()),
        "true" | "false" => Expr::Literal(node.kind().to_owned()),
        "none" => Expr::Nothing,
        "string" => string(tree, node),
        "concatenated_string" => Expr::Concat(tree.all(node)),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
            Expr::List(tree.all(node))
        }
        "dictionary" => Expr::Map(children(node).into_iter().map(|entry| pair(tree, entry)).collect()),
        "list_splat" | "list_splat_pattern" | "dictionary_splat" => Expr::Spread(tree.first(node).into()),
        "dictionary_splat_pattern" => Expr::Map(vec![(String::new(), Expr::Spread(tree.first(node).into()))]),
        "parenthesized_expression" | "await" | "as_pattern_target" | "typed_parameter" => tree.first(node),
        "attribute" => field("object").member(tree.field_text(node, "attribute")),
        "subscript" => subscript(tree, node),
        "call" => call(tree, node),
        "binary_operator" | "boolean_operator" => {
            Expr::binary(tree.field_text(node, "operator"), field("left"), field("right"))
        }
        "comparison_operator" => match <[Expr; 2]>::try_from(tree.all(node)) {
            Ok([left, right]) => Expr::binary(tree.field_text(node, "operators"), left, right),
            Err(operands) => Expr::Block(operands),
        },
        "unary_operator" | "pair" => Expr::Computed(tree.all(node)),
        "not_operator" => Expr::Not(field("argument").into()),
        "conditional_expression" => match <[Expr; 3]>::try_from(tree.all(node)) {
            Ok([then, condition, otherwise]) => Expr::when(condition, then, otherwise),
            Err(parts) => Expr::Computed(parts),
        },
        "assignment" => Expr::assign(field("left"), field("right"), false),
        "named_expression" => Expr::assign(field("name"), field("value"), false),
        "augmented_assignment" => tree.update(node),
        "as_pattern" => Expr::assign(field("alias"), tree.first(node), true),
        "default_parameter" | "typed_default_parameter" => Expr::Defaulted(field("name").into(), field("value").into()),
        "if_statement" => conditional(tree, node),
        "except_clause" | "case_clause" | "while_statement" => Expr::Block(tree.all(node)).maybe(),
        "for_statement" => Expr::Block(vec![each(tree, node, field("body")), field("alternative")]),
        "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
            comprehension(tree, node)
        }
        "return_statement" => Expr::Return(tree.first(node).into()),
        "yield" => Expr::Return(Expr::List(tree.all(node)).into()),
        "continue_statement" => Expr::Continue,
        "lambda" => function(tree, node, Expr::Return(field("body").into()), true),
        "function_definition" | "class_definition" | "decorated_definition" => {
            let (name, value) = definition(tree, node, false);
            Expr::assign(Expr::Name(name), value, true)
        }
        "import_statement" | "import_from_statement" => import(tree, node),
        "type" | "future_import_statement" => Expr::Nothing,
        _ => Expr::Block(tree.all(node)),
    }
}

fn string(tree: &Lowering, node: Node) -> Expr {
    let opening = node.child(0).map_or("", |start| tree.text(start));
    let part = |child: Node| match child.kind() {
        "string_content" => {
            let raw = tree.text(child);
            let text = if opening.contains(['r', 'R']) { raw.to_owned() } else { unescape(raw) };
            let formatted = opening.contains(['f', 'F']);
            Some(Expr::Literal(if formatted { text.replace("{{", "{").replace("}}", "}") } else { text }))
        }
        "interpolation" => Some(tree.field(child, "expression")),
        _ => None,
    };
    syntax::string(children(node).into_iter().filter_map(part).collect())
}

fn pair(tree: &Lowering, entry: Node) -> (String, Expr) {
    match entry.kind() {
        "pair" => tree.pair(tree.field(entry, "key"), tree.field(entry, "value")),
        "keyword_argument" => (tree.field_text(entry, "name").to_owned(), tree.field(entry, "value")),
        _ => (String::new(), tree.lower(entry)),
    }
}

fn subscript(tree: &Lowering, node: Node) -> Expr {
    let value = tree.field(node, "value");
    let written = tree.field_text(node, "subscript");
    let is_short = |length: &str| length.parse().is_ok_and(|length: usize| length <= MAX_PREVIEW);
    match written.split_once(':') {
        Some(("" | "0", end)) if is_short(end) => Expr::Index(value.into(), Expr::Nothing.into()),
        Some((start, "")) if start.strip_prefix('-').is_some_and(is_short) => {
            Expr::Index(value.into(), Expr::Nothing.into())
        }
        Some((start, "")) if is_short(start) => Expr::Call {
            callee: value.member("slice").into(),
            args: vec![Expr::Literal(start.to_owned())],
            span: node.byte_range(),
        },
        _ => Expr::Index(value.into(), tree.field(node, "subscript").into()),
    }
}

fn call(tree: &Lowering, node: Node) -> Expr {
    let given = match node.child_by_field_name("arguments") {
        Some(list) if list.kind() == "argument_list" => children(list),
        generator => generator.into_iter().collect(),
    };
    let (named, positional): (Vec<_>, Vec<_>) =
        given.into_iter().partition(|arg| matches!(arg.kind(), "keyword_argument" | "dictionary_splat"));
    let mut args: Vec<Expr> = positional.into_iter().map(|arg| tree.lower(arg)).collect();
    if !named.is_empty() {
        let marker = (evaluate::KEYWORDS.to_owned(), Expr::Nothing);
        args.push(Expr::Map(named.into_iter().map(|arg| pair(tree, arg)).chain([marker]).collect()));
    }
    Expr::Call { callee: tree.field(node, "function").into(), args, span: node.byte_range() }
}

fn conditional(tree: &Lowering, node: Node) -> Expr {
    let arm = |clause| match tree.field(clause, "condition") {
        Expr::Nothing => Expr::Block(tree.all(clause)).maybe(),
        condition => Expr::when(condition, tree.field(clause, "consequence"), Expr::Nothing),
    };
    let others: Vec<Node> = node.children_by_field_name("alternative", &mut node.walk()).collect();
    // Each `elif` is read as optional, so that a long chain does not nest.
    let otherwise = match others.as_slice() {
        [last] if last.kind() == "else_clause" => tree.lower(*last),
        _ => Expr::Block(others.into_iter().map(arm).collect()),
    };
    Expr::when(tree.field(node, "condition"), tree.field(node, "consequence"), otherwise)
}

fn each(tree: &Lowering, node: Node, body: Expr) -> Expr {
    Expr::For { target: tree.field(node, "left").into(), over: tree.field(node, "right").into(), body: body.into() }
}

fn comprehension(tree: &Lowering, node: Node) -> Expr {
    let clauses = children(node);
    tree.nested(clauses.len(), || {
        clauses.iter().skip(1).rev().fold(tree.field(node, "body"), |body, clause| match (clause.kind(), body) {
            ("for_in_clause", inner @ Expr::For { .. }) => each(tree, *clause, Expr::Spread(inner.into())),
            ("for_in_clause", body) => each(tree, *clause, body),
            (_, body) => Expr::when(tree.first(*clause), body, Expr::Nothing),
        })
    })
}

fn function(tree: &Lowering, node: Node, body: Expr, called_from_outside: bool) -> Expr {
    let parameters = node.child_by_field_name("parameters").map(|list| tree.all(list)).unwrap_or_default();
    let parameters = parameters.into_iter().filter(|parameter| !matches!(parameter, Expr::Block(_))).collect();
    Expr::Function(Rc::new(Function { parameters, body, called_from_outside }))
}

/// A function or class and its name. `registered` says that a decorator or base class may call it.
fn definition(tree: &Lowering, node: Node, registered: bool) -> (String, Expr) {
    if let Some(inner) = node.child_by_field_name("definition") {
        let is_passive = |decorator: &Node| {
            let text = tree.text(*decorator);
            ["method", "property", "dataclass", "cache", "contextmanager"].iter().any(|word| text.contains(word))
        };
        let registers = children(node).iter().any(|child| child.kind() == "decorator" && !is_passive(child));
        return definition(tree, inner, registered || registers);
    }
    let name = tree.field_text(node, "name");
    let lowercase = name.to_ascii_lowercase();
    let is_hook = ["test", "setup", "teardown", "pytest_"].iter().any(|start| lowercase.starts_with(start));
    if node.kind() == "function_definition" {
        return (name.to_owned(), function(tree, node, tree.field(node, "body"), registered || is_hook));
    }
    let inherits = node.child_by_field_name("superclasses").is_some();
    let member = |statement: Node| match statement.kind() {
        "function_definition" | "decorated_definition" => definition(tree, statement, inherits),
        _ => match statement.named_child(0).filter(|child| child.kind() == "assignment") {
            Some(assignment) => (tree.field_text(assignment, "left").to_owned(), tree.field(assignment, "right")),
            None => (String::new(), tree.lower(statement)),
        },
    };
    let statements = node.child_by_field_name("body").map(children).unwrap_or_default();
    (name.to_owned(), tree.nested(2, || Expr::Class(statements.into_iter().map(member).collect())))
}

fn import(tree: &Lowering, node: Node) -> Expr {
    let module = |name: &str| Expr::Module(Expr::Literal(name.to_owned()).into(), node.byte_range());
    let from = tree.field_text(node, "module_name");
    if children(node).iter().any(|child| child.kind() == "wildcard_import") {
        return Expr::Block(vec![module(from), Expr::ImportAll(from.to_owned())]);
    }
    let binding = |item: Node| {
        let alias = item.child_by_field_name("alias").map(|alias| tree.text(alias));
        let name = if alias.is_some() { tree.field_text(item, "name") } else { tree.text(item) };
        let bind = |name: &str, value| Expr::assign(Expr::Name(alias.unwrap_or(name).to_owned()), value, true);
        match name.split_once('.') {
            Some((package, _)) if alias.is_none() => Expr::Block(vec![module(name), bind(package, module(package))]),
            _ if from.is_empty() => bind(name, module(name)),
            _ if from.ends_with('.') => bind(name, module(&format!("{from}{name}"))),
            _ => bind(name, module(from).member(name)),
        }
    };
    Expr::Block(node.children_by_field_name("name", &mut node.walk()).map(binding).collect())
}
