-- One row per removed duplicate: the kept document that stands for it.
{{ config(scope='corpus', unique='doc_id', not_null='duplicate_of') }}

with near as (
    {% if var('near') == 'none' %}
    select null::bigint as doc_id, null::bigint as duplicate_of, null::float as similarity where false
    {% else %}
    select * from {{ ref('near_duplicates' if var('near') == 'minhash' else 'simhash_duplicates') }}
    {% endif %}
),

-- A copy of a near-duplicate is as near to that one's original.
by_text as (
    select doc_id, duplicate_of, {{ var('near') }} as method, similarity from near
    union all
    select
        exact.doc_id,
        coalesce(near.duplicate_of, exact.duplicate_of) as duplicate_of,
        if(near.doc_id is null, 'exact', {{ var('near') }}) as method,
        if(near.doc_id is null, 1, near.similarity) as similarity
    from {{ ref('exact_duplicates') }} as exact
    left join near on exact.duplicate_of = near.doc_id
)

select
    doc_id,
    duplicate_of,
    method,  -- exact, minhash, simhash or url
    similarity  -- Jaccard, of shingles; estimated for minhash, and null where it was not verified
from by_text
{% if var('by_url') %}
union all
select url.doc_id, coalesce(by_text.duplicate_of, url.duplicate_of) as duplicate_of, 'url' as method, null as similarity
from {{ ref('url_duplicates') }} as url
left join by_text on url.duplicate_of = by_text.doc_id
{% endif %}
order by doc_id
