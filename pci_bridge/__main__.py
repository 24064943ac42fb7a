"""`spr` and `python -m pci_bridge`. This imports nothing until Ctrl-C can be caught."""


def main() -> None:
    """Run the command line."""
    try:
        import atexit
        import gc

        gc.set_threshold(100_000)  # models are many small objects, and free of cycles
        atexit.register(gc.freeze)  # the process is ours, and a last collection only delays its end
        from pci_bridge.cli.app import app

        app(prog_name="spr")
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
