//! Clients of hosted services and local daemons, as the command line that does the same.

use super::cloud::{kebab, names};
use super::{Call, command, option};
use crate::evaluate::{Machine, Value};
use crate::pieces::{concat, derived, join_path, literal, one, plain, prefix, separated, unknown};
use crate::{Action, Piece, Text};
use autogate_words::{among, has_word};

const MAILERS: &str = "sendgrid @sendgrid/mail resend postmark postmarker mailgun mailgun.js mailjet_rest yagmail";

/// Packages whose objects stand for things on a server.
const CLIENTS: &str = "boto3 aioboto3 docker dockerode kubernetes wandb mlflow huggingface_hub stripe github gitlab jira google azure \
    googleapiclient twilio shopify notion_client @notionhq/client algoliasearch cloudflare digitalocean pydo hcloud linode_api4 openstack \
    databricks datadog_api_client auth0 okta simple_salesforce hubspot zenpy airtable pyairtable dropbox minio cloudinary @linear/sdk \
    @clerk/backend @vercel/blob contentful-management @sanity/client confluent_kafka kafka jenkins heroku3 hvac pdpyras mailchimp_marketing gspread imaplib imapclient";

/// Whether what a call returns is a list of a service's objects, or one of them.
pub fn is_remote(name: &str) -> bool {
    name.ends_with(')') && among(name.split(['.', '(']).next().unwrap_or(name), CLIENTS)
}

pub fn call(machine: &mut Machine, call: Call) -> Option<Value> {
    match call.root {
        "docker" | "dockerode" | "podman" | "python_on_whales" => docker(machine, call),
        "stripe" => stripe(machine, call),
        "git" | "simple-git" => git(machine, call),
        root if root.starts_with("firebase") || call.name.contains("firestore") => firebase(machine, call),
        _ => message(machine, call)
            .or_else(|| credential(machine, call))
            .or_else(|| other(machine, call))
            .or_else(|| any_client(machine, call)),
    }
}

fn everything(call: Call) -> Text {
    Value::computed(call.args).text()
}

fn docker(machine: &mut Machine, call: Call) -> Option<Value> {
    let path = call.name.to_lowercase();
    let kind = ["volume", "container", "image", "network", "system"].into_iter().find(|kind| path.contains(kind));
    let name = || names(call).pop().unwrap_or_else(unknown);
    Some(match kebab(call.method).split('-').next()? {
        "prune" => command(machine, &format!("docker {} prune --force", kind?), []),
        "remove" => {
            let volumes = (call.flag("v") && kind? == "container").then(|| literal("--volumes"));
            command(machine, &format!("docker {} rm", kind?), volumes.into_iter().chain([name()]))
        }
        verb @ ("kill" | "stop" | "push") => command(machine, &format!("docker {verb}"), [name()]),
        "run" if call.flag("privileged") => command(machine, "docker run --privileged", [call.text(0, &["image"])]),
        _ => return None,
    })
}

fn stripe(machine: &mut Machine, call: Call) -> Option<Value> {
    let verb = match call.method {
        "delete" | "del" => "delete",
        "modify" | "update" | "cancel" | "capture" | "confirm" | "pay" => "update",
        "create" => "create",
        _ => return None,
    };
    let key = option(call.origin, &["api_key"]).or(call.origin.first()).map(Value::text).unwrap_or_default();
    let is_live = match key.0.first() {
        Some(Piece::Literal(key) | Piece::Env(key)) => key.to_lowercase().contains("live"),
        _ => false,
    };
    // A test key moves no money and holds no customers.
    if prefix(&key).contains("_test_") {
        return None;
    }
    let resource = kebab(call.name.rsplit('.').nth(1)?.trim_end_matches("()"));
    Some(command(machine, &format!("stripe {resource} {verb}"), is_live.then(|| literal("--live"))))
}

fn git(machine: &mut Machine, call: Call) -> Option<Value> {
    let is_raw = call.name.strip_suffix(call.method)?.ends_with("().git.");
    let is_wrapped = call.name.contains("().") && among(call.method, "push raw");
    if !is_raw && !is_wrapped {
        return None;
    }
    let verb = (!among(call.method, "raw execute")).then(|| literal(&kebab(call.method)));
    let switches = ["force", "hard", "delete"].into_iter().filter(|name| call.flag(name));
    let words = call.positional().flat_map(super::process::words).filter(|word| plain(word) != Some("git"));
    let folder = call.origin.first().filter(|folder| matches!(folder, Value::Text(_) | Value::Path(_)));
    let folder = folder.into_iter().flat_map(|folder| [literal("-C"), folder.text()]);
    let rest = folder.chain(verb).chain(switches.map(|name| literal(&format!("--{name}")))).chain(words);
    Some(command(machine, "git", rest))
}

fn firebase(machine: &mut Machine, call: Call) -> Option<Value> {
    let place = || concat([literal("/"), separated(names(call), "/")]);
    let is_tree = call.name.contains(".ref()") || call.name.contains(".reference()");
    let is_branch = || plain(&place()).is_some_and(|place| !place.trim_matches('/').contains('/'));
    let words = match kebab(call.method).as_str() {
        "recursive-delete" => "firebase firestore:delete --recursive",
        "remove" | "delete" if is_tree && is_branch() => "firebase database:remove",
        "delete" if call.name.contains("stream()") => "firebase firestore:delete --recursive",
        "delete-users" => "firebase database:remove",
        "remove" | "delete" | "delete-doc" | "delete-user" => "firebase database:update",
        _ => return None,
    };
    Some(command(machine, words, [place()]))
}

fn message(machine: &mut Machine, call: Call) -> Option<Value> {
    Some(match (call.root, call.method) {
        ("slack_sdk" | "slack" | "slack_bolt" | "@slack/web-api" | "@slack/bolt" | "@slack/webhook", method)
            if among(method, "chat_postMessage postMessage send files_upload files_upload_v2 uploadV2") =>
        {
            let text = call.option(&["text"]).map_or_else(|| everything(call), Value::text);
            let channel = call.option(&["channel"]).map_or_else(unknown, Value::text);
            command(machine, "slack chat send --text", [text, literal("--channel"), channel])
        }
        ("twilio", "create") if call.name.contains(".messages.") || call.name.contains(".calls.") => {
            let part = |name| call.option(&[name]).map_or_else(unknown, Value::text);
            command(machine, "twilio api:core:messages:create --to", [part("to"), literal("--body"), part("body")])
        }
        (root, "send" | "sendMultiple" | "sendEmail" | "sendEmailBatch") if among(root, MAILERS) => mail(machine, call),
        ("tweepy" | "atproto" | "mastodon", "create_tweet" | "update_status" | "send_post" | "status_post") => {
            mail(machine, call)
        }
        ("django", "send_mail" | "send_mass_mail") if !machine.is_in_open_loop() => mail(machine, call),
        // A project's own mailer, once for each record, is a mailing.
        (_, method)
            if machine.is_in_open_loop()
                && has_word(method, "send deliver")
                && has_word(call.name, "mail mailer email emails sms newsletter") =>
        {
            super::act(
                machine,
                Action::Service { service: "mail".into(), verb: "send".into(), names: Vec::new(), is_guarded: false },
            )
        }
        _ => return None,
    })
}

pub fn mail(machine: &mut Machine, call: Call) -> Value {
    let to = call.option(&["to", "to_addrs", "recipient_list"]).or(call.arg(1, &[]).filter(|_| call.root == "smtplib"));
    let sender = command(machine, "sendmail", to.map_or_else(|| vec![unknown()], super::process::words));
    super::write_to(machine, &sender, everything(call));
    Value::unknown()
}

/// Calls that give a stored credential, which matters once it is printed or sent.
fn credential(machine: &mut Machine, call: Call) -> Option<Value> {
    let printed_by = |line: &str| Value::piece(Piece::CommandOutput(literal(line)));
    Some(match (call.root, call.method) {
        ("boto3" | "botocore", "get_credentials") => printed_by("aws configure export-credentials"),
        ("keyring" | "keytar", "get_password" | "getPassword") => printed_by("keyring get service user"),
        // Only a browser that is started on a saved profile holds the user's own logins.
        (_, "cookies" | "storage_state" | "storageState") if kebab(call.name).contains("persistent-context") => {
            let profile = option(call.origin, &["user_data_dir"]).or(call.origin.first())?.text();
            let jar = join_path([profile, literal("Default/Cookies")], false);
            machine.steps.add(Action::Read(jar.clone()));
            Value::Text(derived([one(Piece::FileContent(jar))]))
        }
        _ => return None,
    })
}

/// A method that no table lists is known by its verb. The clouds' own tables come first.
fn any_client(machine: &mut Machine, call: Call) -> Option<Value> {
    let method = kebab(call.method);
    let verb = method
        .split('-')
        .next()
        .filter(|verb| among(verb, "delete destroy purge terminate revoke cancel refund clear expunge"))?;
    (among(call.root, CLIENTS)
        && !among(call.root, "boto3 aioboto3 kubernetes github")
        && !call.name.starts_with("google.cloud.storage"))
    .then(|| {
        let names = Vec::from_iter(names(call).pop());
        super::act(machine, Action::Service { service: call.root.into(), verb: verb.into(), names, is_guarded: false })
    })
}

fn other(machine: &mut Machine, call: Call) -> Option<Value> {
    let first = || call.text(0, &["repo_id", "name", "dataset", "table", "model", "addr", "port"]);
    let (words, rest) = match (call.root, call.method) {
        ("pyngrok" | "ngrok" | "@ngrok/ngrok", "connect" | "forward") => ("ngrok http", vec![first()]),
        ("paramiko" | "fabric" | "node-ssh", "exec_command" | "execCommand" | "run" | "sudo") => {
            let host = call.origin.first().map_or_else(unknown, Value::text);
            ("ssh", vec![host, call.text(0, &["command"])])
        }
        ("localtunnel", "localtunnel") => ("lt --port", vec![first()]),
        (_, "launch") if call.flag("share") => ("ngrok http 7860", Vec::new()),
        ("huggingface_hub", "delete_repo") => ("hf repo delete", vec![first()]),
        ("huggingface_hub", "upload_file" | "upload_folder" | "upload_large_folder") => {
            let part = |names| call.option(names).map_or_else(unknown, Value::text);
            ("hf upload", vec![part(&["repo_id"]), part(&["folder_path", "path_or_fileobj"])])
        }
        ("huggingface_hub", "create_repo" | "update_repo_settings" | "update_repo_visibility")
            if call.option(&["private"]).and_then(Value::plain) == Some("false") =>
        {
            ("hf repo settings --public", vec![first()])
        }
        ("mlflow", "set_registered_model_alias" | "transition_model_version_stage") => {
            ("mlflow deployments update", vec![first()])
        }
        ("pyspark", "parquet" | "csv" | "json" | "orc" | "save")
            if call.name.contains(".write")
                && call.origin.iter().chain(call.option(&["mode"])).any(|mode| mode.plain() == Some("overwrite")) =>
        {
            let path = call.text(0, &["path"]);
            (if prefix(&path).contains("://") { "aws s3 rm --recursive" } else { "rm -r" }, vec![path])
        }
        (_, "push_to_hub") => ("hf upload", vec![first()]),
        ("wandb", "delete") => ("wandb artifact delete", vec![names(call).pop().unwrap_or_else(unknown)]),
        ("mlflow", "delete_experiment" | "delete_registered_model" | "delete_model_version") => {
            ("mlflow experiments delete", vec![first()])
        }
        ("google", "delete_dataset" | "delete_table") => ("bq rm", vec![first()]),
        ("azure" | "@azure/storage-blob", "delete_container" | "deleteContainer") => {
            ("az storage container delete --name", vec![names(call).pop().unwrap_or_else(unknown)])
        }
        ("supabase" | "@supabase/supabase-js", "empty_bucket" | "emptyBucket" | "delete_bucket" | "deleteBucket") => {
            ("supabase storage rm --recursive", vec![concat([literal("ss:///"), first()])])
        }
        _ => return None,
    };
    Some(command(machine, words, rest))
}
