-- Why documents are dropped.
select reasons, count(*) as documents
from oscar.verdicts
group by reasons
order by documents desc
