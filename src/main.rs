//! The `cspc` command.

fn main() -> std::process::ExitCode {
    cspc::run_command_line()
}
