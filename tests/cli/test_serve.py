import socket


def test_a_store_without_layers_is_refused_before_serving(cli, corpus):
    assert "no layer yet" in cli("serve", code=1).err


def test_a_port_in_use_is_named_with_a_way_out(cli, corpus):
    corpus.layers.add("mood", "label", labels=["a", "b"])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli("serve --port", port, code=1).err


def test_missing_guidelines_are_named(cli, corpus):
    assert "rules.md" in cli("serve --guidelines rules.md", code=1).err
