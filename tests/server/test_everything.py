from tests.support.everything import everything, tables


def test_every_table_has_a_row(db):
    """A new model needs a row in `everything`, so that backups and walks of the site cover it."""
    everything()
    assert [table.__name__ for table in tables() if not table._base_manager.exists()] == []
