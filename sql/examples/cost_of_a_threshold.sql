-- What a document confidence of 0.95 would cost each language.
select language, count(*) as documents, count_if(confidence < 0.95) as lost
from oscar.documents
where language != 'multi'
group by language
order by lost desc, language asc
