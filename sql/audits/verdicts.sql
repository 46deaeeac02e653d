-- Each document read has one verdict, is kept exactly if that gives no reason, and is then a document once.
{{ config(scope='shard') }}

with mentions as (
    select doc_id, 'read' as mention from {{ ref('raw.documents') }}
    union all
    select
        doc_id,
        case
            when kept and len(reasons) = 0 then 'kept'
            when not kept and len(reasons) > 0 then 'dropped'
            else 'contradiction'
        end as mention
    from {{ ref(recipe ~ '.verdicts') }}
    union all
    select doc_id, 'document' as mention from {{ ref(recipe ~ '.documents') }}
),

counted as (
    select
        doc_id,
        count_if(mention = 'read') as times_read,
        count_if(mention in ('kept', 'dropped', 'contradiction')) as verdicts,
        count_if(mention = 'contradiction') as verdicts_against_their_reasons,
        count_if(mention = 'kept') as times_kept,
        count_if(mention = 'document') as documents
    from mentions
    group by doc_id
)

select *
from counted
where times_read != 1 or verdicts != 1 or verdicts_against_their_reasons > 0 or times_kept != documents
