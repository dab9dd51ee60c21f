"""What a campaign, or each airing of an ad, added to the talk about a brand."""
