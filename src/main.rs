//! The `cspc` command.

fn main() -> std::process::ExitCode {
    cspc::run_command_line(std::env::current_exe(), std::env::args_os().collect()).into()
}
