def assert_credits(pack, text):
    assert pack.manifest.sources
    for source in pack.manifest.sources:
        assert source.credit in text
        assert source.licence in text
