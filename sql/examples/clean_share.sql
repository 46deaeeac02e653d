-- The share of each language's documents that have no annotation.
select language, avg((len(annotations) = 0)::integer) as clean
from oscar.documents
group by language
order by clean, language
