//! `tar`, whose options follow no usual form.

use autogate_languages::Writing;

use super::arguments::{Arguments, unabbreviated};
use crate::endpoint::Endpoint;
use crate::reader::Reader;
use crate::value::Value;

const RUNNING: &str = "-I --use-compress-program --to-command --rsh-command -F --info-script --new-volume-script";
const VALUED: &str = "-f --file -C --directory -T --files-from -X --exclude --exclude-from --add-file --transform \
    --strip-components --owner --group --checkpoint-action -b -V --label -H --format";
const MODES: &str = "--create --append --update --extract --get --remove-files --to-stdout --checkpoint";

/// In `tar cfz out.tgz src`, each letter that takes a value takes the next word in turn.
fn with_dashes(words: &[Value], valued: &str) -> Vec<Value> {
    let Some((letters, mut rest)) = words.split_first().filter(|(first, _)| !first.text.starts_with('-')) else {
        return words.to_vec();
    };
    let mut dashed = Vec::new();
    for option in letters.text.chars().map(|letter| format!("-{letter}")) {
        let value = valued.split(' ').any(|name| name == option).then(|| rest.split_off_first()).flatten();
        dashed.extend([Value::known(option)].into_iter().chain(value.cloned()));
    }
    [&dashed, rest].concat()
}

impl Reader<'_> {
    pub(super) fn tar(&mut self, words: &[Value]) {
        let valued = format!("{VALUED} {RUNNING}");
        let usual = self.elements("TAR_OPTIONS").and_then(|mut options| options.pop()).unwrap_or_default();
        if !usual.is_known() {
            self.code(Value::derived([&usual]));
        }
        let usual = usual.text.split_whitespace().map(|word| Value::known(word.replace(['"', '\''], "")));
        let words: Vec<Value> = usual.chain(with_dashes(words, &valued)).collect();
        let arguments = Arguments::plain(&valued, &unabbreviated(&words, &format!("{valued} {MODES}")));
        let archive = arguments.values("-f --file").last().cloned().or_else(|| self.elements("TAPE")?.pop());
        let archive = archive.unwrap_or_else(|| "-".into());
        let is_remote =
            !arguments.has("--force-local") && archive.text.contains(':') && Endpoint::of_copy(&archive).is_some();
        let actions =
            arguments.values("--checkpoint-action").filter_map(|it| Some(it.with_text(it.text.strip_prefix("exec=")?)));
        if arguments.has("-c --create -r --append -u --update") {
            let content = self.members(&arguments);
            self.run_on(arguments.values(RUNNING).cloned().chain(actions), &content);
            match archive.text.as_str() {
                "-" => self.print(content),
                _ if is_remote => drop(self.request("COPY", &archive, Value::default(), content)),
                _ => self.write(
                    &archive,
                    if arguments.has("-c --create") { Writing::Overwrite } else { Writing::Edit },
                    content,
                ),
            }
            return;
        }
        let content = match is_remote {
            true => self.request("GET", &archive, Value::default(), Value::default()),
            false => Value::derived([&self.read(&archive, false)]),
        };
        self.run_on(arguments.values(RUNNING).cloned().chain(actions), &content);
        if arguments.has("-O --to-stdout") {
            self.print(content);
        } else if arguments.has("-x --extract --get") {
            self.write(arguments.values("-C --directory").last().unwrap_or(&".".into()), Writing::Create, content);
        }
    }

    fn run_on(&mut self, commands: impl Iterator<Item = Value>, content: &Value) {
        for command in commands {
            self.capture(|reader| reader.with_input(Some(content.clone()), |reader| reader.shell_code(command, &[])));
        }
    }

    /// What goes into an archive. Each `-C` counts for some of the names, so every name is tried in each folder.
    fn members(&mut self, arguments: &Arguments) -> Value {
        let mut names: Vec<Value> =
            arguments.operands().iter().chain(arguments.values("--add-file")).cloned().collect();
        for list in arguments.values("-T --files-from") {
            let listed = self.read(list, false);
            names.extend(self.items(listed, true));
        }
        let here = Value::from(".");
        let mut folders: Vec<&Value> = arguments.values("-C --directory").collect();
        folders.extend(folders.is_empty().then_some(&here));
        self.isolated(|reader| {
            let mut content = Value::unknown();
            for folder in folders {
                if !reader.afford(names.len()) {
                    break;
                }
                reader.enter(folder);
                names.iter().for_each(|name| content.absorb(&reader.read(name, true)));
                names.iter().filter(|_| arguments.has("--remove-files")).for_each(|name| reader.delete(name, true));
            }
            content
        })
    }
}
