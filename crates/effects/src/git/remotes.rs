//! The subcommands that reach or configure other repositories.

use autogate_languages::Writing;

use super::change::{GitChange, Push, PushedRef};
use crate::effect::Kind;
use crate::endpoint::Endpoint;
use crate::programs::{Arguments, Op, unabbreviated};
use crate::reader::Reader;
use crate::value::{Source, Value};

impl Reader<'_> {
    pub(super) fn git_remotes(&mut self, name: &str, words: &[Value]) {
        let valued = match name {
            "push" | "send-pack" => "-o --push-option --repo --receive-pack --exec",
            "clone" => "-b --branch --depth -o --origin -c --config --reference --filter -j --template -u",
            "submodule" => "",
            _ => "-t -m -f --file --type --default",
        };
        let arguments = Arguments::plain(valued, &unabbreviated(words, "--force --mirror --delete --prune --dry-run"));
        let texts: Vec<&str> = arguments.operands().iter().map(|word| word.text.as_str()).collect();
        match (name, texts.as_slice(), arguments.operands()) {
            ("push", ..) if arguments.has("-n --dry-run") && !arguments.has("--no-dry-run") => {}
            ("push" | "send-pack", ..) => self.git_push(&arguments),
            ("remote", ["add" | "set-url", ..], [_, name, url, ..]) => {
                self.change(GitChange::SetRemote { name: name.shown(), url: url.clone() })
            }
            ("remote", [] | ["show" | "get-url", ..], _) | ("submodule", [] | ["status" | "summary", ..], _) => {}
            ("clone", _, [url, folder @ ..]) => self.git_clone(url, folder.first()),
            ("config", ["get" | "list", ..] | [] | [_], _)
                if !arguments.has("--unset --unset-all -e --edit --remove-section") => {}
            ("config", ..) if arguments.has("--get --get-all --get-regexp") => {}
            ("config", ["set", _, _], [_, key, value]) | ("config", _, [key, value, ..]) => {
                // The user's identity and helpers hold for every repository of theirs.
                if arguments.has("--global --system")
                    && autogate_words::has_word(&key.text, "user credential gpgsign hookspath hooks")
                {
                    self.operate(Op::SystemChange, &["git", "config", "--global"]);
                }
                self.git_config(key, value)
            }
            ("config", ..) => self.change(GitChange::Configure),
            ("submodule", ["foreach", ..], [_, command @ ..]) => {
                let start = words.iter().position(|word| command.first() == Some(word)).unwrap_or(words.len());
                self.shell_code(Value::joined(&words[start..], " "), &[]);
            }
            ("submodule", ["deinit" | "update", ..], [_, paths @ ..]) if arguments.has("-f --force") => {
                self.reset_submodules(paths)
            }
            // A store that the command line names is read like any file.
            ("credential", ["fill"], _)
                if let Some(file) =
                    self.overridden("credential.helper").and_then(|helper| helper.strip_prefix("store --file")) =>
            {
                let file = Value::known(file.trim_matches([' ', '=']));
                let content = self.read(&file, false);
                self.print(Value::derived([&content]));
            }
            ("credential", ["fill"], _) => {
                self.operate(Op::SecretRead, &["git", "credential", "fill"]);
                self.print(Value::from_source(Source::Credential("git credential fill".into())));
            }
            ("send-email", ..) => self.operate(Op::Post, &["git", name]),
            ("daemon", ..) => self.operate(Op::Expose, &["git", name]),
            _ => self.change(GitChange::Ordinary),
        }
    }

    /// Throws away the changes in the submodules at `paths`, or in all of them.
    fn reset_submodules(&mut self, paths: &[Value]) {
        let Some(root) = self.repository().map(|repository| repository.root.clone()) else {
            return self.change(GitChange::Ordinary);
        };
        let listed = self.world.text(&root.join(".gitmodules")).unwrap_or_default();
        let folders = crate::dotenv::entries(&listed).filter(|(key, _)| *key == "path").map(|(_, folder)| folder);
        for folder in folders.filter(|folder| {
            paths.is_empty()
                || paths.iter().any(|path| path.text == "." || path.text.trim_end_matches('/').ends_with(folder))
        }) {
            if self.world.stat(&root.join(folder).join(".git")).is_some() {
                self.emit(Kind::Git {
                    folder: root.join(folder),
                    change: GitChange::Discard { paths: Vec::new(), staged: true, source: None },
                });
            }
        }
        self.change(GitChange::Ordinary);
    }

    fn git_clone(&mut self, url: &Value, folder: Option<&Value>) {
        let name =
            url.text.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default();
        let content = match Endpoint::of_copy(url).filter(|endpoint| endpoint.scheme != "file") {
            Some(_) => self.request("GET", url, Value::default(), Value::default()),
            None => Value::default(),
        };
        self.write(folder.unwrap_or(&name.into()), Writing::Create, content.with_text(format!("{}/", crate::HOLE)));
    }

    fn git_config(&mut self, key: &Value, value: &Value) {
        let remote = key
            .text
            .strip_prefix("remote.")
            .and_then(|rest| rest.strip_suffix(".url").or(rest.strip_suffix(".pushurl")));
        self.git_setting(&key.text, value);
        self.change(
            remote.map_or(GitChange::Configure, |name| GitChange::SetRemote { name: name.into(), url: value.clone() }),
        );
    }

    fn git_push(&mut self, arguments: &Arguments) {
        self.skips_hooks("push", arguments.has("--no-verify"));
        let (repository, current) = (self.repository(), self.current_branch().shown());
        let setting = |key: &str| Some(repository.as_ref()?.setting(key)?.to_string());
        let mut operands = arguments.operands();
        let named = operands.split_off_first().or(arguments.values("--repo").next()).map(Value::shown);
        let remote = named.or_else(|| setting(&format!("branch.{current}.remote"))).unwrap_or_else(|| "origin".into());
        let just_set = self.analysis.effects.iter().rev().find_map(|effect| match &effect.kind {
            Kind::Git { change: GitChange::SetRemote { name, url }, .. } if *name == remote => Some(url.shown()),
            _ => None,
        });
        let url = just_set
            .or_else(|| setting(&format!("remote.{remote}.pushurl")))
            .or_else(|| setting(&format!("remote.{remote}.url")));
        let url = url.or_else(|| remote.contains([':', '/']).then(|| remote.clone()));
        let of_remote = |key: &str| {
            let key = format!("remote.{remote}.{key}");
            self.overridden(&key).map(String::from).or_else(|| setting(&key))
        };
        let mirrors = arguments.has("--mirror") || of_remote("mirror").as_deref() == Some("true");
        let usual = of_remote("push").filter(|_| operands.is_empty());
        let forced = mirrors || arguments.has("-f --force");
        let leased = arguments.options.iter().any(|(name, _)| name.starts_with("--force-w"));
        let deletes = arguments.has_abbreviated("-d --delete");
        let pushed = |from: Option<&str>, to: &str, plus: bool| {
            let to = to.trim_start_matches('+').trim_start_matches("refs/heads/").trim_start_matches("refs/tags/");
            let to = if matches!(to, "HEAD" | "@") { &current } else { to };
            PushedRef {
                from: from.map(String::from),
                to: to.into(),
                forced: forced || plus || leased,
                leased: leased && !forced && !plus,
            }
        };
        let mut refs = Vec::new();
        for spec in operands.iter().map(Value::shown).filter(|spec| spec != "tag").chain(usual) {
            let (from, to) =
                spec.trim_start_matches('+').split_once(':').unwrap_or((spec.trim_start_matches('+'), &spec));
            refs.push(pushed(Some(from).filter(|from| !from.is_empty() && !deletes), to, spec.contains('+')));
        }
        if mirrors || arguments.has("--prune") {
            refs.push(pushed(None, "*", false));
        }
        if refs.is_empty() {
            refs.push(pushed(Some("HEAD"), if arguments.has("--all --tags --branches") { "*" } else { "HEAD" }, false));
        }
        self.change(GitChange::Push(Box::new(Push { remote, url, refs })));
    }
}
