//! Database drivers and object mappers, as the SQL that does the same.

use super::{Call, command, option};
use crate::evaluate::{Library, Machine, Value};
use crate::pieces::{concat, literal, one, prefix, unknown};
use crate::{Action, Piece, Text};
use autogate_words::among;

const DRIVERS: &str = "sqlite3 aiosqlite psycopg psycopg2 asyncpg pymysql MySQLdb mysql pyodbc pymssql duckdb \
    sqlalchemy sqlmodel pg postgres mysql2 mysql2/promise better-sqlite3 sqlite bun:sqlite mssql knex sequelize \
    typeorm @prisma/client @libsql/client @neondatabase/serverless pymongo motor mongodb mongoose";
/// Search and vector stores, whose indexes and collections count as tables.
const STORES: &str = "elasticsearch @elastic/elasticsearch opensearchpy @opensearch-project/opensearch meilisearch \
    qdrant_client @qdrant/js-client-rest pinecone @pinecone-database/pinecone chromadb weaviate";
const STATEMENTS: &str =
    "select insert update delete drop truncate alter create with grant revoke pragma begin replace set";

pub fn call(machine: &mut Machine, call: Call) -> Option<Value> {
    if matches!(call.root, "redis" | "ioredis" | "aioredis") {
        return redis(machine, call);
    }
    let sql = mapped(call).or_else(|| written(call))?;
    machine.steps.add(Action::Query { sql, database: database(call) });
    Some(Value::unknown())
}

/// Reads a method of an object that may be a database connection.
pub fn query(machine: &mut Machine, library: &Library, args: &[Value]) {
    call(machine, Call::new(library, args));
}

fn is_driver(call: Call) -> bool {
    among(call.root, DRIVERS)
}

/// SQL that the script spells out.
fn written(call: Call) -> Option<Text> {
    let is_template = matches!(call.name, "postgres()" | "postgres.postgres()" | "Bun.sql");
    let runs_sql = is_template
        || ["execute", "executemany", "executescript", "exec_driver_sql", "query", "exec", "run", "prepare", "raw"]
            .contains(&call.method)
        || ["unsafe", "sql", "fetch", "all", "$executeRaw", "$executeRawUnsafe", "$queryRaw", "$queryRawUnsafe"]
            .contains(&call.method);
    if !runs_sql {
        return None;
    }
    let statement = call.option(&["text", "sql"]).or(call.arg(0, &["query"]))?;
    let sql = statement.text();
    let mut words = prefix(&sql).split_whitespace();
    let keyword = words.next().unwrap_or_default();
    let looks_like_sql = among(keyword, STATEMENTS)
        && (words.next().is_some() || sql.0.len() > 1)
        && (keyword == keyword.to_uppercase() || ["execute", "query"].iter().any(|name| call.method.contains(name)));
    let is_string = matches!(statement, Value::Text(_) | Value::Handle(..) | Value::Map(_));
    let binds_values = matches!(call.method, "run" | "all") && call.name.contains("prepare()");
    (looks_like_sql || is_driver(call) && is_string && !binds_values).then_some(sql)
}

/// SQL that a mapper's method stands for.
fn mapped(call: Call) -> Option<Text> {
    let mut path = call.name.rsplit('.').skip(1).filter(|part| *part != "objects" && !part.ends_with(')'));
    let chosen =
        call.origin.last().and_then(Value::plain).filter(|_| call.name.to_lowercase().contains("collection()"));
    let table = chosen.or(path.next()).filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
    let table = table.unwrap_or("records");
    let is_empty = |value: &Value| matches!(value, Value::Map(entries) if entries.is_empty());
    let unfiltered = call.args.iter().all(|arg| is_empty(arg) || arg.entry("where").is_some_and(is_empty));
    let everything = || format!("DELETE FROM \"{table}\"");
    let drop_named = || {
        let name = call.option(&["index", "name", "table_name", "collection_name"]).or(call.arg(0, &[]));
        format!("DROP TABLE \"{}\"", name.and_then(Value::plain).unwrap_or(table).replace('"', ""))
    };
    let is_store = among(call.root, STORES);
    Some(literal(&match call.method {
        "drop_all" | "dropAllTables" | "dropAllSchemas" | "dropSchema" => "DROP SCHEMA public CASCADE".to_owned(),
        "sync" if call.flag("force") => "DROP SCHEMA public CASCADE".to_owned(),
        "synchronize" if call.arg(0, &[])?.plain() == Some("true") => "DROP SCHEMA public CASCADE".to_owned(),
        "dropDatabase" | "drop_database" => "DROP DATABASE data".to_owned(),
        "dropTable" | "dropTableIfExists" | "drop_table" | "dropCollection" | "drop_collection" => drop_named(),
        "to_sql" | "write_database" if call.option(&["if_exists", "if_table_exists"])?.plain() == Some("replace") => {
            drop_named()
        }
        "delete" if is_store && call.name.contains(".indices.") => drop_named(),
        "delete_index" | "deleteIndex" | "delete_collection" | "deleteCollection" | "recreate_collection"
            if is_store =>
        {
            drop_named()
        }
        "delete_by_query" | "deleteByQuery" if is_store => {
            let query = option(call.args, &["query"]).or_else(|| call.option(&["body"])?.entry("query"));
            everything() + if query?.entry("match_all").is_some() { "" } else { " WHERE id = 1" }
        }
        // Supabase demands a filter, so a whole table is deleted with one that every row passes.
        filter if call.root.contains("supabase") && call.name.strip_suffix(filter)?.ends_with(".delete().") => {
            let from_zero = among(filter, "gt gte") && matches!(call.arg(1, &[])?.plain(), Some("0" | "-1"));
            let table = call.origin.last().and_then(Value::plain).unwrap_or("records").replace('"', "");
            let condition = if from_zero || among(filter, "neq not") { "" } else { " WHERE id = 1" };
            format!("DELETE FROM \"{table}\"{condition}")
        }
        "update_many" | "updateMany" => {
            let is_narrowed = call.arg(0, &[]).is_some_and(|first| {
                !is_empty(first) && (first.entry("data").is_none() || first.entry("where").is_some())
            });
            format!("UPDATE \"{table}\" SET field = 1{}", if is_narrowed { " WHERE id = 1" } else { "" })
        }
        "update" if call.name.ends_with(".objects.update") || call.name.ends_with(".objects.all().update") => {
            format!("UPDATE \"{table}\" SET field = 1")
        }
        "delete" if call.name.contains(".objects.filter()") || call.name.contains(".objects.exclude()") => {
            everything() + " WHERE id = 1"
        }
        "drop" if is_driver(call) => format!("DROP TABLE \"{table}\""),
        "deleteMany" | "delete_many" if unfiltered => everything(),
        "deleteMany" | "delete_many" => everything() + " WHERE id = 1",
        "destroy" if call.flag("truncate") || !call.args.is_empty() && unfiltered => everything(),
        "truncate" | "del" if is_driver(call) && !call.name.contains("where") => everything(),
        "delete" if call.name.ends_with(".objects.all().delete") || call.name.ends_with("query().delete") => {
            everything()
        }
        "delete" if call.name.ends_with(".query.delete") => everything(),
        _ => return None,
    }))
}

fn database(call: Call) -> Text {
    let url = ["connectionString", "datasourceUrl", "dsn", "url", "uri", "conninfo", "connection", "filename", "node"];
    let engine = call.args.iter().chain(call.option(&["bind", "con"])).find_map(|arg| match arg {
        Value::Library(engine) if engine.name.contains("engine") || engine.name.ends_with("connect()") => {
            Some(engine.args.as_slice())
        }
        _ => None,
    });
    let mut origin = engine.unwrap_or(call.origin);
    while let Some(Value::Library(inner)) = origin.first().or(option(origin, &["bind"])) {
        origin = &inner.args;
    }
    if let Some(url) = option(origin, &url) {
        return url.text();
    }
    if let Some(host) = option(origin, &["host"]) {
        let name = option(origin, &["database", "dbname", "db"]).map(Value::text).unwrap_or_default();
        let scheme = if call.root.to_lowercase().contains("mysql") { "mysql://" } else { "postgres://" };
        return concat([literal(scheme), host.text(), literal("/"), name]);
    }
    match origin.first() {
        Some(address @ (Value::Text(_) | Value::Path(_))) => address.text(),
        _ if call.name.to_lowercase().contains("prisma") => one(Piece::Env("DATABASE_URL".into())),
        _ => unknown(),
    }
}

fn redis(machine: &mut Machine, call: Call) -> Option<Value> {
    let verb = call.method.to_uppercase();
    let words = match verb.as_str() {
        "FLUSHALL" | "FLUSHDB" => vec![literal(&verb)],
        "DELETE" | "DEL" | "UNLINK" => vec![literal("DEL"), call.text(0, &[])],
        _ => return None,
    };
    let url = option(call.origin, &["url"]).or(call.origin.first().filter(|first| matches!(first, Value::Text(_))));
    let server = option(call.origin, &["host"]).map(|host| ("-h", host)).or(url.map(|url| ("-u", url)));
    let server = server.into_iter().flat_map(|(flag, value)| [literal(flag), value.text()]);
    Some(command(machine, "redis-cli", server.chain(words)))
}
