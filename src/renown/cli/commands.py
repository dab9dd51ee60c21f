"""The subcommands of `renown`."""

from cyclopts import App, Parameter

from renown import __version__
from renown.cli import campaign, forecasting, learning, mining, posts, serve, suggesting, workspace

app = App(
    name="renown",
    help="What people think of a brand, from social posts.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(posts.report)
app.command(posts.score)
for command in (
    workspace.init,
    workspace.add,
    workspace.collect,
    serve.serve,
    workspace.export,
    workspace.forget,
):
    app.command(command)
app.command(suggesting.suggest)
app.command(campaign.campaign)
app.command(forecasting.forecast)
app.command(mining.mine)
app.command(learning.train)
app.command(learning.evaluate)
