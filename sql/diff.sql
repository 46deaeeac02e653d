-- One row per document whose fate differs between `version_before` and `version_after`.
create or replace temp table changes as
select
    doc_id,
    coalesce(later.url, earlier.url) as url,
    coalesce(later.opening, earlier.opening) as opening,
    earlier.language as language_before,
    later.language as language_after,
    case when earlier.kept and later.kept then 'changed' when later.kept then 'gained' else 'lost' end as change,
    case change
        when 'gained' then coalesce(earlier.reasons, ['input added'])
        when 'lost' then coalesce(later.reasons, ['input removed'])
        else [if(language_before is distinct from language_after, 'language', 'text')]
    end as reasons
from version_before as earlier
full join version_after as later using (doc_id)
where
    (coalesce(earlier.kept, false), earlier.language, earlier.text_hash)
    is distinct from (coalesce(later.kept, false), later.language, later.text_hash);

-- A document that changes language is lost to one and gained by the other.
create or replace temp view changes_by_language as
with moves as (
    select language_after as language, 1 as step from changes
    where change = 'gained' or (change = 'changed' and reasons = ['language'])
    union all
    select language_before as language, -1 as step from changes
    where change = 'lost' or (change = 'changed' and reasons = ['language'])
)

select language, count_if(step > 0) as gained, count_if(step < 0) as lost
from moves
group by language
order by count(*) desc, language asc;

create or replace temp view changes_by_reason as
select change, reason, count(*) as documents
from (select change, unnest(reasons) as reason from changes)
group by all
order by documents desc, change asc, reason asc;

create or replace temp view examples_of_changes as
select change, reasons[1] as reason, doc_id, url, opening
from changes
qualify row_number() over (partition by change, reasons[1] order by hash(doc_id)) <= 3
order by all;
