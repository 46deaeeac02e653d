-- One row per document read: the URL rules that it fails.
{{ config(scope='shard') }}
{% set listed = blocklist(var('blocklist'), var('blocklist_categories')) if var('blocklist') %}

with parsed as materialized (
    select doc_id, url, header, parse_url(url) as parts, regexp_extract_all(url, '[a-zA-Z0-9]+') as words
    from {{ ref('raw.records') }}
),

lists as (
    select
        {% for name in ['banned_words', 'soft_banned_words', 'banned_subwords'] %}
        list_filter(list_transform({{ words_file(var(name), name) }}::varchar[], lambda one: squashed(one)),
            lambda one: one != '') as {{ name }},
        {% endfor %}
        'a single row' as note
)

select
    doc_id,
    compact([
        {% if var('drop_brazilian_urls') %}
        case when url is null and header is not null then 'no_url' when is_brazilian(parts) then 'brazilian_url' end,
        {% endif %}
        {% if listed %}
        case
            when not is_blocklisted(parts, {{ listed }}) then null
            when list_bool_or(list_transform(host_and_parents(parts.host)[-1:],
                lambda one: is_listed(one, {{ listed }}))) then 'domain'
            when list_bool_or(list_transform(host_and_parents(parts.host), lambda one: is_listed(one, {{ listed }})))
                then 'subdomain'
            else 'url'
        end,
        {% else %}
        case when {{ not_run('blocklist', 'no blocklist was given (--blocklist)') }} then 'domain' end,
        {% endif %}
        case when list_has_any(words, banned_words) then 'hard_blacklisted' end,
        case when len(list_intersect(words, soft_banned_words)) >= {{ var('min_soft_words') }}
            then 'soft_blacklisted' end,
        case when list_bool_or(list_transform(banned_subwords, lambda one: contains(squashed(url), one)))
            then 'blacklisted_subword' end
    ]) as reasons
from parsed
cross join lists
