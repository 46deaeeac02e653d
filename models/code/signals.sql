-- One row per file: what the filters and flags rest on.
{{ config(scope='shard') }}

with files as (select *, lower(text) as lowered from {{ sources.usable('raw.documents') }})

select
    doc_id,
    nullif(lower(regexp_extract(coalesce(fields ->> 'path', url), '\.(\w+)$', 1)), '') as extension,
    lower(fields ->> 'license') as license,
    strlen(text) as bytes,
    length(text) as chars,
    list_max(list_transform(split_lines(text), lambda line: length(line))) as longest_line,
    list_stddev_pop(word_lengths(text)) as token_deviation,
    letter_count(text) / length(text) as alphabetic_share,
    len(shingle_hashes(text, 'code', 1)) as tokens,
    len(string_split(text, chr(10))) - 1 as line_feeds,
    len(string_split(lowered, 'config')) - 1 as config_mentions,
    len(string_split(lowered, 'test')) - 1 as test_mentions,
    -- The first line that says so, if any.
    if(contains(lowered, 'configuration file'), list_position(list_transform(split_lines(left(lowered, 20000)),
        lambda line: contains(line, 'configuration file')), true), null) as config_line_no,
    if(contains(lowered, 'test file') or contains(lowered, 'unit tests'),
        list_position(list_transform(split_lines(left(lowered, 20000)),
            lambda line: regexp_matches(line, 'test file|unit tests')), true), null) as test_line_no
from files
