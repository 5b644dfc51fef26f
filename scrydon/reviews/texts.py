"""What people type into a review."""

from ingest.problems import Problem, Refusal

LONGEST_TEXT = 4000


def checked(text: str, setting: str) -> str:
    """Return typed text in a form that can be stored, or raise a Refusal if it is too long."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()  # PostgreSQL cannot store NUL.
    if len(text) > LONGEST_TEXT:
        message = f"The {setting} has more than {LONGEST_TEXT:,} characters."
        raise Refusal(Problem("text-too-long", message, "Shorten it.", setting=setting))
    return text
