"""What the server does with git: follows a remote, and pushes agents' proposals."""
