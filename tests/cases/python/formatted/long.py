"""Long asserts, for a formatter to lay out before and after they are rewritten."""


def check(table, column_names, expected_row_count, options):
    assert len(table.rows_that_are_visible_to_the_user) == expected_row_count + options.extra_rows
    assert isinstance(table.primary_key_column_description, (IntegerColumn, TextColumn, DateColumn))
    assert options.output_format_for_the_summary in ["comma-separated", "tab-separated", "fixed-width"], options
    assert all(name.isidentifier() and not name.startswith("_") for name in column_names if name is not None)
    assert not options.strict or table.schema.version_of_the_stored_file >= options.oldest_version_allowed
    assert table.select(column_names).where(options.condition).order_by(options.ordering).first().is_valid
    assert table.matches(column_names, expected_row_count, ignore_case=True, ignore_order=False,), "no match"
    assert table.rows, "the table {} has no rows, though {} were expected".format(table.name, expected_row_count)
    assert table.rows, "the table %s has no rows, though %d were expected" % (table.name, expected_row_count)
    assert table.rows, (table.name_as_the_user_wrote_it, expected_row_count, options.output_format_for_the_summary)
    assert table.rows, f"no rows in {table.name}: " + ", ".join(sorted(column_names)) + describe(options.ordering)
    assert all(len(name) < width for name, width, _ in zip(column_names, options.column_widths, table.rows))
    assert table.is_open  # A remark that is long enough to run past the end of any line that it is beside.
    try:
        table.load()
    except KeyError as error:
        assert options.may_lack_columns, f"{table.name} lacks a column"
