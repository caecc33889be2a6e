//! Where an operation points when its command line does not say: variables, `.env` files, the current cluster.

use std::path::Path;

use super::described::Invocation;
use super::format::{Op, Program, Role};
use crate::effect::{Operation, Place};
use crate::endpoint::Endpoint;
use crate::reader::Reader;
use crate::shell::FOLDER;
use crate::value::Value;

/// Variables that name the stage for most frameworks.
const STAGE_VARIABLES: [&str; 8] =
    ["RAILS_ENV", "RACK_ENV", "MIX_ENV", "APP_ENV", "ENV", "ENVIRONMENT", "STAGE", DJANGO_SETTINGS];
const DJANGO_SETTINGS: &str = "DJANGO_SETTINGS_MODULE";

/// A connection string without its password, or any other text as it is.
fn without_password(text: &str) -> String {
    if text.contains("://") {
        let endpoint = Endpoint::parse(text);
        return format!(
            "{}://{}{}",
            endpoint.scheme,
            endpoint.host,
            endpoint.path.split('?').next().unwrap_or_default()
        );
    }
    text.split([' ', ';']).filter(|part| !part.to_lowercase().starts_with("password=")).collect::<Vec<_>>().join(" ")
}

/// The first value of a key in YAML, TOML, JSON or code, if it is written out.
fn value_of(key: &str, settings: &str) -> Option<String> {
    let values = settings
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', '/']))
        .flat_map(|line| line.split(['{', ',']));
    let mut values = values.filter_map(|entry| {
        let (name, value) = entry.split_once([':', '='])?;
        name.trim()
            .trim_matches(['"', '\''])
            .eq_ignore_ascii_case(key)
            .then(|| value.trim().trim_matches(['"', '\'', '}', ' ']))
    });
    values.next().filter(|value| !value.is_empty() && !value.contains(['$', '(', '<', '[', ' '])).map(String::from)
}

/// The first database server that a tool's settings name, as a URL or as in `Server=db;Database=shop`.
fn server_in(settings: &str) -> Option<String> {
    // What follows is for another stage than the default one.
    let is_other_stage =
        |line: &str| ["production:", "staging:"].iter().any(|stage| line.trim_start().starts_with(stage));
    settings
        .lines()
        .take_while(|line| !is_other_stage(line))
        .filter(|line| !line.trim_start().starts_with(['#', ';', '/']))
        .find_map(|line| {
            let mut words = line.split(['"', '\'', ' ', ';']).flat_map(|word| word.split("url="));
            let named = ["Server=", "Host=", "Data Source="]
                .iter()
                .find_map(|key| line.split_once(key)?.1.split([';', '"', ',']).next());
            let url = words.find(|word| {
                word.contains("://")
                    && !word.starts_with("http")
                    && !word.starts_with("driver")
                    && !word.contains(['$', '%'])
            });
            named
                .map(|server| server.replace("(localdb)", "localhost"))
                .or(url.map(|url| without_password(url.trim_start_matches("jdbc:").trim_start_matches("db:"))))
                .or_else(|| {
                    value_of("host", line).or_else(|| value_of("hostname", line)).filter(|host| !host.contains(".env"))
                })
        })
}

impl Reader<'_> {
    pub(super) fn add_contexts(&mut self, program: &Program, call: &mut Invocation) {
        let databases: Vec<Value> = call.arguments.in_role(Role::Database).cloned().collect();
        databases.iter().for_each(|database| self.add_database(database, &mut call.operation));
        let explicit =
            databases.iter().any(|database| database.text.contains(['.', ':']) || database.text == "localhost");
        // A stage's own settings file stands in for the usual one, and does not add to it.
        let stage_file = call
            .arguments
            .values("--env")
            .next()
            .map(|stage| format!(".env.{}", stage.text))
            .filter(|file| self.text_nearby(file).is_some());
        let own_variable = self.variable_in_schema(call);
        call.operation.contexts.extend(own_variable.clone().filter(|name| !explicit && name.contains("PROD")));
        for name in own_variable.as_deref().unwrap_or(&program.environment).split_whitespace().filter(|_| !explicit) {
            let value = self.elements(name).and_then(|mut elements| elements.pop());
            let value = value.or_else(|| match &stage_file {
                Some(file) => self.setting_in(file, name).map(Value::known),
                None => self.dotenv_value(name).map(Value::known),
            });
            value
                .filter(|_| name != "KUBECONFIG")
                .iter()
                .for_each(|value| self.add_database(value, &mut call.operation));
        }
        let service = databases.iter().find_map(|it| it.text.split(' ').find_map(|it| it.strip_prefix("service=")));
        if let Some(service) = service {
            let services = self.world.text(&self.world.home().join(".pg_service.conf")).unwrap_or_default();
            let section = services.split_once(&format!("[{service}]")).and_then(|(_, rest)| rest.split('[').next());
            call.operation.contexts.extend(section.and_then(|section| value_of("host", section)));
        }
        if let Some(file) = call.arguments.values("-configFiles --defaults-file --defaults-extra-file").next() {
            call.operation.contexts.extend(self.text_nearby(&file.text).and_then(|text| server_in(&text)));
        }
        // A stage's name says nothing of the server that its settings lead to.
        if let [stage] = &call.operation.contexts[..]
            && program.settings.ends_with("database.yml")
        {
            let (heading, settings) = (format!("\n{stage}:"), self.text_nearby(&program.settings));
            let settings = format!("\n{}", settings.unwrap_or_default());
            let section = settings.split_once(&heading).map(|(_, rest)| rest.lines().skip(1));
            let lines = section.into_iter().flatten().take_while(|line| line.starts_with(' '));
            call.operation
                .contexts
                .extend(server_in(&lines.collect::<Vec<_>>().join("\n")).filter(|it| it.contains('.')));
        }
        if call.operation.contexts.is_empty()
            && call.operation.words[0] == "manage.py"
            && self.elements(DJANGO_SETTINGS).is_none()
        {
            let launcher = self.text_nearby("manage.py").unwrap_or_default();
            let module = launcher.split_once(DJANGO_SETTINGS).and_then(|(_, rest)| rest.split(['"', '\'']).nth(2));
            call.operation.contexts.extend(module.filter(|it| it.contains("prod")).map(String::from));
        }
        if call.operation.contexts.is_empty() {
            let files: Vec<Value> =
                program.settings.split_whitespace().flat_map(|pattern| self.named_or_matching(pattern)).collect();
            let configured = files.iter().find_map(|file| server_in(&self.text_nearby(&file.text)?));
            call.operation.contexts.extend(configured);
            let defaults = program.defaults.split_whitespace().filter_map(|entry| entry.split_once(':'));
            for (file, key) in defaults {
                let file = file.strip_prefix("~/").map_or(file.into(), |rest| self.world.home().join(rest));
                call.operation
                    .contexts
                    .extend(self.text_nearby(&file.to_string_lossy()).and_then(|text| value_of(key, &text)));
            }
        }
        self.add_surroundings(&mut call.operation);
        if program.environment.contains("KUBECONFIG")
            || matches!(call.operation.words[0].as_str(), "kubectl" | "helm" | "oc")
        {
            let named = call.arguments.has("--context --kube-context --kubeconfig");
            call.operation.contexts.extend(self.kube_context().filter(|_| !named));
        }
        if let ([gh, _, run], Some(workflow)) = (&call.operation.words[..], call.operation.names.first())
            && gh == "gh"
            && run == "run"
        {
            let text = self.text_nearby(&format!(".github/workflows/{workflow}"));
            call.operation.contexts.extend(text.and_then(|text| value_of("environment", &text)));
        }
        if matches!(call.op, Op::IacApply | Op::IacDestroy) {
            let workspace = self.text_nearby(".terraform/environment");
            call.operation.contexts.extend(workspace.map(|name| name.trim().to_string()));
        }
    }

    /// The variable that a Prisma schema takes its database from, in place of the usual one.
    fn variable_in_schema(&mut self, call: &Invocation) -> Option<String> {
        (call.operation.words[0] == "prisma").then_some(())?;
        let named = call.arguments.values("--schema").next().map(|file| file.text.clone());
        let schema = self.text_nearby(named.as_deref().unwrap_or("prisma/schema.prisma"))?;
        let line = schema.lines().find(|line| line.trim_start().starts_with("url"))?;
        line.split_once("env(\"")?.1.split('"').next().filter(|name| *name != "DATABASE_URL").map(String::from)
    }

    /// Adds what the shell's state says of the place: the stage variables that the call sets, the machine, the folder.
    pub(crate) fn add_surroundings(&mut self, operation: &mut Operation) {
        for name in STAGE_VARIABLES {
            operation.contexts.extend(self.elements(name).into_iter().flatten().map(|value| value.shown()));
        }
        match &self.shell.place {
            Place::Here => {}
            Place::Container(name) | Place::Host(name) => operation.contexts.push(name.to_string()),
        }
        let folder = self.variable(FOLDER).shown();
        operation.surroundings.push(
            Path::new(&folder).strip_prefix(self.project).map_or(folder.clone(), |inside| inside.display().to_string()),
        );
    }

    pub(crate) fn add_database(&mut self, database: &Value, operation: &mut Operation) {
        let variable = database.unset_variable();
        let text = variable.and_then(|name| self.dotenv_value(name)).unwrap_or_else(|| database.shown());
        operation.contexts.push(without_password(&text));
        for source in &database.flow {
            match source {
                crate::Source::Setting(file) => operation.contexts.push(file.rsplit('/').next().unwrap_or(file).into()),
                crate::Source::File(file) => {
                    operation.contexts.extend(file.file_name().map(|name| name.to_string_lossy().into()))
                }
                _ => {}
            }
        }
    }

    pub(crate) fn text_nearby(&mut self, name: &str) -> Option<String> {
        let target = self.target(&name.into(), true);
        self.world.text(target.path().filter(|_| self.shell.place == Place::Here)?).ok()
    }

    /// What the `.env` files that tools load by themselves give a variable.
    pub(crate) fn dotenv_value(&mut self, name: &str) -> Option<String> {
        let in_project = self.project.join(".env");
        [".env.local", ".env", "prisma/.env", &in_project.to_string_lossy()]
            .into_iter()
            .find_map(|file| self.setting_in(file, name))
    }

    fn setting_in(&mut self, file: &str, name: &str) -> Option<String> {
        let text = self.text_nearby(file)?;
        crate::dotenv::entries(&text).filter(|(key, _)| *key == name).last().map(|(_, value)| value.to_string())
    }

    fn kube_context(&mut self) -> Option<String> {
        let named = self.elements("KUBECONFIG").and_then(|mut elements| elements.pop());
        let file = named
            .clone()
            .map_or_else(|| self.world.home().join(".kube/config").to_string_lossy().into(), |value| value.text);
        let text = self.text_nearby(file.split(':').next()?).unwrap_or_default();
        let context = text.lines().find_map(|line| line.strip_prefix("current-context:"));
        context.map(|name| name.trim().trim_matches(['"', '\'']).into()).or(named.map(|value| value.shown()))
    }
}
