-- A map of each name to its first value.
create macro first_of_each(names, contents) as
map_from_entries(
    list_select(
        list_zip(names, contents),
        list_filter(range(1, len(names) + 1), lambda place: list_position(names, names[place]) = place)
    )
);

-- The fields of an archive record's header, with lower-case names. Of a repeated field, the first.
create macro header_fields(header) as
first_of_each(
    list_transform(regexp_extract_all(header, '\n([^:\s]+)[ \t]*:', 1), lambda name: lower(name)),
    regexp_extract_all(header, '\n[^:\s]+[ \t]*:[ \t]*([^\r\n]*)', 1)
);
