//! The `autogate` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}

/// Answers a hook before `main`, since Rust's runtime takes a twentieth of a hook's time to find the end of the stack.
/// Only glibc gives a program its arguments this early.
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[expect(unsafe_code, reason = "the C library calls each function in this section, with the process set up")]
#[unsafe(link_section = ".init_array")]
#[used]
static EARLY_HOOK: extern "C" fn() = {
    extern "C" fn answer() {
        if let Some(args) = cli::hook::Args::of_process().filter(|_| autogate_sandbox::start::prepare()) {
            cli::hook::run(&args, autogate::Environment::of_process());
        }
    }
    answer
};
