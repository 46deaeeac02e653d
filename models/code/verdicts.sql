-- One row per file read: whether it is kept, and why not.
{{ config(scope='shard') }}

with judged as (
    select
        doc_id,
        earlier.reasons || coalesce(filtered.reasons, []) || compact([
            case when exact.duplicate_of is not null then 'exact_duplicate' end,
            case when near.duplicate_of is not null and {{ var('drop_near_duplicates') }} then 'near_duplicate' end
        ]) as reasons,
        coalesce(exact.duplicate_of, near.duplicate_of) as duplicate_of
    from {{ sources.reasons_so_far('raw.documents') }} as earlier
    left join {{ ref('filtered') }} as filtered using (doc_id)
    left join (from {{ ref('exact_duplicates') }} where may_be_in_shard(doc_id)) as exact using (doc_id)
    left join (from {{ ref('near_duplicates') }} where may_be_in_shard(doc_id)) as near using (doc_id)
)

select doc_id, len(reasons) = 0 as kept, reasons, duplicate_of from judged
