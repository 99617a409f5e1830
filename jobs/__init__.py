"""What a person starts: the commands and their terminal output."""
