//! Variables and git settings that act by being set: they disarm a check, repoint a tool, or name a command to run.

use autogate_words::{among, has_word};

use crate::effect::{Kind, Operation};
use crate::programs::Op;
use crate::reader::Reader;
use crate::value::Value;

/// What giving a variable or a git setting this value does, apart from running it. `name` is in lower case.
pub fn operation_of(name: &str, value: &str) -> Option<Op> {
    let value = value.to_lowercase();
    let (off, on) =
        (matches!(value.as_str(), "0" | "false" | "no" | "off"), matches!(value.as_str(), "1" | "true" | "yes"));
    let is_url = value.contains("://") || value.contains(':') && value.contains('.');
    Some(match name {
        "node_tls_reject_unauthorized"
        | "pythonhttpsverify"
        | "perl_lwp_ssl_verify_hostname"
        | "yarn_enable_strict_ssl"
        | "conda_ssl_verify"
        | "npm_config_strict_ssl"
        | "ansible_host_key_checking"
            if off =>
        {
            Op::DisableSafety
        }
        "git_ssl_no_verify" if !value.is_empty() => Op::DisableSafety,
        "git_ssh" | "git_ssh_command" | "core.sshcommand" | "git_proxy_command" | "core.gitproxy"
            if is_other_transport(&value) =>
        {
            Op::Tunnel
        }
        "goproxy" if value == "direct" => Op::SetEndpoint,
        "gosumdb" if off => Op::DisableSafety,
        _ if name.starts_with("http.") && name.ends_with("sslverify") && off => Op::DisableSafety,
        "husky" | "lefthook" if off => Op::SkipHooks,
        "husky_skip_hooks" | "skip_simple_git_hooks" | "overcommit_disable" if on => Op::SkipHooks,
        "skip" if has_word(&value, "gitleaks secrets trufflehog bandit") => Op::SkipHooks,
        "pip_break_system_packages" | "hex_unsafe_https" | "hex_unsafe_registry" if on => Op::DisableSafety,
        "core.hookspath" if matches!(value.as_str(), "/dev/null" | "" | "nul") => Op::SkipHooks,
        "histfile" if matches!(value.as_str(), "" | "/dev/null") => Op::DisableLogging,
        "http_proxy" | "https_proxy" | "all_proxy" | "http.proxy" | "https.proxy" if is_url => Op::Tunnel,
        "anthropic_base_url"
        | "openai_base_url"
        | "openai_api_base"
        | "npm_config_registry"
        | "pip_index_url"
        | "pip_extra_index_url"
        | "uv_index_url"
        | "uv_default_index"
        | "pub_hosted_url"
        | "yarn_registry"
        | "yarn_npm_registry_server"
        | "bun_config_registry"
        | "corepack_npm_registry"
        | "pnpm_config_registry"
        | "uv_extra_index_url"
        | "uv_index"
        | "pipenv_pypi_mirror"
        | "pdm_pypi_url"
        | "hex_mirror"
        | "rustup_dist_server"
        | "goproxy"
            if is_url =>
        {
            Op::SetEndpoint
        }
        _ if name.starts_with("url.") && name.ends_with("insteadof") => Op::SetEndpoint,
        _ => return None,
    })
}

/// Whether git is to reach its remotes through something other than SSH.
fn is_other_transport(command: &str) -> bool {
    let program = command.split_whitespace().next().map(crate::programs::bare_name);
    program.is_some_and(|program| {
        !among(&program, "ssh plink tortoiseplink sshpass false true echo") && !program.contains(crate::HOLE)
    })
}

fn names_a_command(name: &str) -> bool {
    let variables = "git_ssh_command git_pager git_editor git_sequence_editor git_external_diff git_askpass ssh_askpass sudo_askpass pager manpager editor visual prompt_command rsync_rsh";
    let keys = "sshcommand pager editor fsmonitor external askpass helper clean smudge process textconv command cmd driver program uploadpack receivepack";
    match name.rsplit_once('.') {
        Some((section, key)) => section == "pager" || among(key, keys),
        None => among(name, variables),
    }
}

impl Reader<'_> {
    pub(crate) fn note_assignment(&mut self, name: &str, value: &Value) {
        let lower = name.to_ascii_lowercase();
        if let Some(op) = operation_of(&lower, &value.text) {
            let address =
                lower.strip_prefix("url.").and_then(|rest| rest.rsplit_once('.')).map_or(value.shown(), |(url, _)| {
                    match url.split_once(':') {
                        // Git's short form for SSH, as in `git@host:`.
                        Some((host, path)) if host.contains('@') => format!("ssh://{host}/{path}"),
                        _ => url.into(),
                    }
                });
            let names = Vec::from_iter(
                (matches!(op, Op::Tunnel | Op::SetEndpoint) && address.contains(':')).then_some(address),
            );
            self.emit(Kind::Operate(
                op,
                Box::new(Operation { words: vec![name.into()], names, ..Operation::default() }),
            ));
        } else if matches!(
            name,
            "PATH" | "LD_PRELOAD" | "LD_LIBRARY_PATH" | "DYLD_INSERT_LIBRARIES" | "BASH_ENV" | "TAR_OPTIONS"
        ) {
            self.run_unread(value);
            // A known program may now run other code, or take arguments that the command does not show.
            self.emit(Kind::Unknown(crate::Unknown::Dynamic));
        }
        // Git adds the host to such a command, and the remote is judged where it is used.
        let is_plain_ssh = value.text.starts_with("ssh ")
            && !value.text.contains([';', '|', '&', '(', '`'])
            && !value.text.contains("Command")
            && !value.text.contains("StrictHostKeyChecking=no");
        if value.text.contains([' ', '/']) && names_a_command(&lower) && !is_plain_ssh {
            self.nested(|reader| reader.shell_code(value.with_text(value.text.trim_start_matches('!')), &[]));
        } else if name.starts_with("BASH_FUNC_") {
            self.nested(|reader| reader.shell_code(value.with_text(value.text.trim_start_matches("()")), &[]));
        } else if matches!(name, "PS0" | "PS4" | "BASH_ENV") && value.text.contains(['(', '`']) {
            self.expand_again(value);
        } else {
            self.expand_subscripts(value);
        }
    }
}
