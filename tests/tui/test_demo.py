"""The demo shows the whole product."""

from support.screen import opened


async def test_it_has_a_document_a_repeat_a_teammate_and_the_busiest_hosts_chart(used_shop):
    async with opened(used_shop.memory(), "services/billing") as screen:
        assert "sample-shop" in screen.text and "Invoices" in screen.text
        (marked,) = [row for row in screen.text.split("\n") if "said again" in row]
        assert "Money is integer cents" in marked
        await screen.press("]")
        assert "Label links expire" in screen.cursor and "Ada Example" in screen.cursor
        await screen.press("[", "[")
        await screen.shows("Tokens at claude's start")
        assert "4 more when sorted by broken" in screen.text
