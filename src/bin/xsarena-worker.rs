fn main() -> std::process::ExitCode {
    xsarena_cli::worker()
}
