"""Numbers in sentences."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_size(byte_count: int) -> str:
    """Format a size in decimal units, like `2.1 MB`."""
    from rich.filesize import decimal  # Commands that print JSON never import rich otherwise.

    return decimal(byte_count)
