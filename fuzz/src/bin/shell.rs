//! A command, through every language that it reaches, to effects.
//!
//! The input's parts end with NUL: the command, and then each file's name and text. `PS>` marks PowerShell.
#![no_main]

use autogate_fuzz::Memory;
use autogate_protocol::Call;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let mut parts = input.split('\0');
    let command = parts.next().unwrap_or_default();
    let call = match command.strip_prefix("PS>") {
        Some(command) => Call { tool: "PowerShell".into(), ..Call::shell(command) },
        None => Call::shell(command),
    };
    Memory::with(std::iter::from_fn(|| parts.next().zip(parts.next()))).analyse(&call);
});
