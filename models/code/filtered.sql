-- One row per file: its flags, and the filters that it fails.
{{ config(scope='shard') }}

with flagged as (
    select
        *,
        floor({{ var('keyword_share') }} * line_feeds) as most_mentions,
        compact([
            case when config_line_no <= {{ var('heading_lines') }} or config_mentions > most_mentions then 'config' end,
            case when test_line_no <= {{ var('heading_lines') }} or test_mentions > most_mentions then 'test' end
        ]) as flags
    from {{ ref('signals') }}
)

select
    doc_id,
    flags,
    compact([
        case when chars <= {{ var('min_chars') }} or chars >= {{ var('max_chars') }} then 'length' end,
        case
            when longest_line <= {{ var('min_longest_line') }} or longest_line >= {{ var('max_longest_line') }}
                then 'longest_line'
        end,
        case when token_deviation <= {{ var('min_token_deviation') }} then 'token_deviation' end,
        case
            when alphabetic_share <= {{ var('min_alphabetic_share') }}
                or alphabetic_share >= {{ var('max_alphabetic_share') }}
                then 'alphabetic_share'
        end,
        {% if var('licenses') %}
        case when not list_contains(list_transform({{ var('licenses') }}, lambda one: lower(one)),
            coalesce(license, '')) then 'license' end
        {% else %}
        case when {{ not_run('license', 'no licences are listed (code.licenses)') }} then 'license' end
        {% endif %}
    ]) || list_filter(flags, lambda flag: list_contains({{ var('dropped_flags') }}::varchar[], flag)) as reasons
from flagged
