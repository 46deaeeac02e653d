-- Documents that a slightly lower threshold would keep.
select url, language, confidence
from oscar.votes
inner join oscar.verdicts using (doc_id)
inner join raw.documents using (doc_id)
where reasons = ['low_confidence']
order by confidence desc
limit 20
