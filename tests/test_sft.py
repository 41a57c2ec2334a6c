import swim


def test_a_trained_writer_writes(tiny_writer):
    essays = swim.write("asap-3", {"overall": 2}, model=tiny_writer, seed=1, n=2)
    print(essays)
    assert [essay.writer for essay in essays] == ["tiny-writer"] * 2
