-- The hosts that give most text.
select host_of(url) as domain, count(*) as documents, sum(bytes) as bytes
from oscar.documents
group by domain
order by bytes desc, domain asc
limit 20
