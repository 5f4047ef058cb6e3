OPS = ["own_names"]
NEEDS_GPU = False


def check(lib, tf, np):
    rows = lib.own_names().numpy().tolist()
    assert len(rows) == 32
    assert [row for row in rows if row[1] != row[2]] == []
