using System;

namespace Tandem.Interop
{
    /// <summary>Holds a game and a transport while a session or playback is made of them, and lets the game go if that fails.</summary>
    internal sealed class Opening : IDisposable
    {
        private readonly Transport? transport;
        private bool succeeded;

        public Opening(Game game, Transport? transport)
        {
            Host = new GameHost(game);
            this.transport = transport;
            Transport = transport?.BareHandle() ?? IntPtr.Zero;
        }

        public GameHost Host { get; }

        public IntPtr Transport { get; }

        /// <summary>Throws for an error, and else hands the host over.</summary>
        public GameHost Finish(Result result)
        {
            Host.Check(result);
            succeeded = true;
            return Host;
        }

        public void Dispose()
        {
            if (!succeeded) Host.Dispose();
            GC.KeepAlive(transport);
        }
    }
}
