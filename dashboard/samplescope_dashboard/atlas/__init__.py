"""The page Map: every problem on a card, with figures that were measured beforehand."""
