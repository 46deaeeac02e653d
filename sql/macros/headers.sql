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
list_transform(
    -- Given to first_of_each directly, the names would be searched for again for each field.
    [{
        'names': list_transform(regexp_extract_all(header, '\n([^:\s]+)[ \t]*:', 1), lambda name: lower(name)),
        'contents': regexp_extract_all(header, '\n[^:\s]+[ \t]*:[ \t]*((?:[^ \t\r\n][^\r\n]*)?)', 1)
    }],
    lambda found: first_of_each(found.names, found.contents)
)[1];

-- Why an archive record holds only a part of its page: what WARC-Truncated says, or that a segment is missing.
create macro truncation(header) as
case
    when regexp_matches(header, '(?i)\nwarc-truncated[ \t]*:')
        then coalesce(
            nullif(lower(regexp_extract(header, '(?i)\nwarc-truncated[ \t]*:[ \t]*(\S*)', 1)), ''), 'unspecified'
        )
    when regexp_matches(header, '(?i)\nwarc-segment-number[ \t]*:[ \t]*0*1\s')
        and not regexp_matches(header, '(?i)\nwarc-segment-total-length[ \t]*:') then 'segment'
end;

-- A written date and time as a timestamp in UTC. One that names no zone is in UTC, whatever the session's zone.
-- Null if it is no date, or if its day, month and year could be read in several orders, as in 01/02/03.
create macro in_utc(written) as
case
    when regexp_full_match(written, '\d{14}') then try_strptime(written, '%Y%m%d%H%M%S')
    when not regexp_matches(written, '\b\d{4}\b') then null
    when not regexp_matches(written, '^\s*\d{4}[-/]')
        then try_strptime(written, ['%d.%m.%Y', '%d %b %Y', '%d %B %Y', '%B %d, %Y', '%a, %d %b %Y %H:%M:%S GMT'])
    when regexp_matches(written, ':\d[\d.]*\s*[^\d\s:.]')
        then make_timestamp(epoch_us(try_cast(regexp_replace(written, '\s+([+-]\d)', '\1') as timestamptz)))
    else try_cast(written as timestamp)
end;
