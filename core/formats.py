"""Records that a newer ox wrote. They are not malformed: a reader names them, and nobody should remove them."""

# A record type's `malformed` gives this as the reason, and `ox doctor` knows the record by it.
NEWER = "it has a newer format, so upgrade ox to read it"


def is_newer(stored_version: object, known_version: int) -> bool:
    """Versions are stored as numbers or as text, such as 2, "2" and "2.1"."""
    major = str(stored_version).strip().partition(".")[0]
    return major.isdecimal() and len(major) < 10 and int(major) > known_version
