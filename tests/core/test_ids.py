from uuid import UUID

from core import ids


def test_new_ids_are_uuid7_and_in_order():
    made = [ids.new() for _ in range(2000)]
    assert made == sorted(set(made))
    assert all(UUID(each).version == 7 and str(UUID(each)) == each for each in made)


def test_only_the_version_and_variant_bits_are_changed():
    assert ids.from_bytes(b"\xff" * 32) == "ffffffff-ffff-7fff-bfff-ffffffffffff"
    assert ids.from_bytes(bytes(range(16))) == "00010203-0405-7607-8809-0a0b0c0d0e0f"
