-- One row per document that has duplicates: how many it stands for, in all collections, itself included.

with duplicates as (
    {% if var('across_collections') %}
    select coalesce(across.duplicate_of, near.duplicate_of) as original
    from {{ ref('near_duplicates') }} as near
    left join {{ ref('cross_duplicates') }} as across on near.duplicate_of = across.doc_id
    union all
    select duplicate_of as original from {{ ref('cross_duplicates') }}
    {% else %}
    select duplicate_of as original from {{ ref('near_duplicates') }}
    {% endif %}
)

select original as doc_id, count(*) + 1 as cluster_size
from duplicates
group by original
order by original
