-- One row per document read: whether it is kept, why not, and which document it duplicates.
{{ config(scope='shard') }}

with judged as (
    select
        doc_id,
        earlier.reasons || compact([
            case when len(earlier.reasons) = 0 and clean.doc_id is null then 'contaminated' end,
            case when method in ('exact', 'url') then method else if(method is null, null, 'near') end || '_duplicate'
        ]) as reasons,
        duplicate_of,
        method,
        similarity,
        coalesce(cluster_size, 1) as cluster_size
    from {{ sources.reasons_so_far(var('source')) }} as earlier
    left join {{ ref('clean') }} as clean using (doc_id)
    left join (from {{ ref('duplicates') }} where may_be_in_shard(doc_id)) using (doc_id)
    left join (from {{ ref('clusters') }} where may_be_in_shard(doc_id)) using (doc_id)
)

select
    doc_id,
    len(reasons) = 0 as kept,
    reasons,
    duplicate_of,  -- a kept document
    method,
    similarity,
    if(len(reasons) = 0, cluster_size, null) as cluster_size  -- of a kept document, itself included
from judged
