from gpu_forensics.features.waits.complaints import Complaint, failed_links


def test_links_keep_the_order_of_their_first_complaints():
    pairs = [("n9", "n3"), ("n1", "n2"), ("n3", "n9"), ("n4", "n4"), ("n5", None)]
    links = failed_links([Complaint(None, *pair) for pair in pairs])
    assert links == [("n3", "n9"), ("n1", "n2")]
