if __name__ == "__main__":
    import os
    import signal

    # Until the command has loaded its own handlers there is nothing to save or to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(130))

    from harness.cli.main import main

    main()
